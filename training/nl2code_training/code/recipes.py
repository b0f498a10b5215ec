"""Recipes: snippets with typed `$slots`, and the ways that people ask for them."""

import itertools
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

HERE = Path(__file__).parent
RECIPE_FILES = sorted((HERE / "recipes").glob("*.txt"))

_SLOTS = tomllib.loads((HERE / "slots.toml").read_text(encoding="utf-8"))
VARIABLES: dict[str, str] = _SLOTS["variables"]
LITERALS: dict[str, str] = _SLOTS["literals"]
NAMES: dict[str, str] = _SLOTS["names"]
# Only phrasings have these: a measure's adjectives ("oldest"), by their place in its scale.
DEGREES = {"most": 1, "least": 2, "more": 3, "less": 4}

SLOT = re.compile(r"\$(?:([a-z]+[23]?)|\{([a-z]+[23]?)\})")


def family(slot: str) -> str:
    """`nums` for `nums2`."""
    return slot.rstrip("23")


def slots_in(template: str) -> list[str]:
    return list(dict.fromkeys(bare or braced for bare, braced in SLOT.findall(template)))


def fill(template: str, value_of: Callable[[str], str]) -> str:
    return SLOT.sub(lambda match: value_of(match[1] or match[2]), template)


@dataclass(frozen=True)
class Recipe:
    code: str
    phrasings: tuple[str, ...]
    """The first names the result, so that it can stand inside another request."""
    setup: str = ""
    """Runs before the code when it is checked, where the slots' example values don't suit."""
    origin: str = ""

    @cached_property
    def slots(self) -> list[str]:
        return slots_in(self.code)

    @cached_property
    def variables(self) -> list[str]:
        return [slot for slot in self.slots if family(slot) in VARIABLES]


def read_recipes(files: Iterable[Path] = RECIPE_FILES) -> list[Recipe]:
    """Parse blocks of `<<< setup`, `>>> code`, `... more code` and one phrasing a line."""
    recipes = []
    for file in files:
        lines = enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        for is_block, numbered in itertools.groupby(lines, lambda entry: bool(entry[1].strip())):
            if is_block:
                numbers, block = zip(*numbered, strict=True)
                recipes.append(_read_block(block, f"{file.name}:{numbers[0]}"))
    return recipes


def _read_block(lines: Sequence[str], origin: str) -> Recipe:
    setup = [line[4:] for line in lines if line.startswith("<<< ")]
    code = [line[4:] for line in lines if line.startswith((">>> ", "..."))]
    phrasings = tuple(line.strip() for line in lines[len(setup) + len(code) :])
    return Recipe("\n".join(code), phrasings, "\n".join(setup), origin)


def names_in(text: str) -> set[str]:
    """Every identifier, and every word of a string."""
    return set(re.findall(r"[^\W\d]\w*", text))
