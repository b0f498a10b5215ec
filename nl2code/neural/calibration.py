"""The weights that turn a model's evidence into confidence, as its folder keeps them."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from nl2code_executor import InputError

FILE_NAME = "calibration.json"


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    """Each model adds its own weights, with defaults that take the network at its word."""

    threshold: float = 0.5
    """The least confidence at which a result counts as sure."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        file = folder / FILE_NAME
        try:
            return cls(**json.loads(file.read_bytes())) if file.exists() else cls()
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{file} is damaged: calibrate the model again") from error

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
