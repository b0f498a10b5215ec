"""A regime's settings: the paper's defaults, changed by a small TOML file."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nl2code_executor import InputError
from nl2code_training.loop import Budget

REGIMES = Path(__file__).parent / "regimes"
LESSONS = ("curated", "mined", "mixed", "ctc", "tct")


@dataclass(frozen=True)
class Config(Budget):
    steps: int = 1000
    lessons: Sequence[str] = ("curated",)
    """A step takes a batch of each. Those after the first are weighted by `alpha`."""
    first_lessons: Sequence[str] = ()
    """If given, they replace `lessons` for the first half of the run."""
    alpha: float = 0.1
    noise: float = 0
    """The deviation of the Gaussian noise on the intermediate text's log-odds."""
    intermediate_weight: float = 0
    """Of the loss that compares a round trip's intermediate with the mined one."""
    mined: int = 100_000
    """The most mined pairs to use."""
    layers: int = 1
    heads: int = 8
    width: int = 512
    dropout: float = 0.2
    vocabulary: int = 4000
    batch_size: int = 32
    learning_rate: float = 1e-3
    warmup_steps: int = 200

    def __post_init__(self) -> None:
        if not self.lessons or not {*self.lessons, *self.first_lessons} <= {*LESSONS}:
            raise InputError(f"lessons must be a list of: {', '.join(LESSONS)}")
        if self.heads < 1 or self.width % self.heads:
            raise InputError(f"the width, {self.width}, must be a multiple of the heads")
        if self.mined < 1 and {*self.lessons, *self.first_lessons} - {"curated", "mixed"}:
            raise InputError("this regime needs at least one mined pair")


def regime_names() -> list[str]:
    return sorted(file.stem for file in REGIMES.glob("*.toml"))


def read_config(regime: str) -> Config:
    """`regime` is one of the paper's by name, or a TOML file."""
    file = REGIMES / f"{regime}.toml" if regime in regime_names() else Path(regime)
    if not file.is_file():
        raise InputError(f"{regime} is neither a file nor one of: {', '.join(regime_names())}")
    try:
        return Config(**tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeError, TypeError) as error:
        raise InputError(f"{file} is no regime: {error}") from error
