"""A run's saved state: enough to resume it, or to export its network."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from nl2code_executor import InputError
from nl2code_training.network import PointerNetwork, Shape

CHECKPOINT = "checkpoint.pt"


@dataclass
class Checkpoint:
    network: PointerNetwork
    tags: list[str]
    symbols: list[str]
    optimizers: list[dict[str, Any]] = field(default_factory=list)
    step: int = 0
    seconds: float = 0.0
    reverse: PointerNetwork | None = None
    """The code-to-text network of a run with back-translation."""

    @property
    def networks(self) -> list[PointerNetwork]:
        return [self.network, self.reverse] if self.reverse else [self.network]

    def save(self, run: Path) -> None:
        state = {**vars(self), **_pack(self.network)}
        state["reverse"] = _pack(self.reverse) if self.reverse else None
        # Renaming is atomic, so a kill leaves the last whole checkpoint.
        partial = run / f"{CHECKPOINT}.partial"
        run.mkdir(parents=True, exist_ok=True)
        torch.save(state, partial)
        partial.replace(run / CHECKPOINT)

    @classmethod
    def load(cls, run: Path) -> "Checkpoint":
        if not (run / CHECKPOINT).is_file():
            raise InputError(f"{run} is not a training run: it has no {CHECKPOINT}")
        state = torch.load(run / CHECKPOINT, map_location="cpu")
        network = _unpack(state.pop("shape"), state.pop("network"))
        reverse = state.pop("reverse", None)
        return cls(network, **state, reverse=_unpack(**reverse) if reverse else None)


def _pack(network: PointerNetwork) -> dict[str, Any]:
    return {"shape": asdict(network.shape), "network": network.state_dict()}


def _unpack(shape: dict[str, Any], network: dict[str, torch.Tensor]) -> PointerNetwork:
    unpacked = PointerNetwork(Shape(**shape))
    unpacked.load_state_dict(network)
    return unpacked
