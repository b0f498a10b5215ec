"""Vignettes: requests in a lifelike buffer, which name its things as loosely as people do."""

import random
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from nl2code.completion.buffer import Buffer
from nl2code.completion.names import with_imports
from nl2code.completion.request import Request
from nl2code.completion.variables import Variable
from nl2code_training.code.drafts import Draft
from nl2code_training.code.fillers import Fillers
from nl2code_training.code.pairs import mark_copies
from nl2code_training.code.recipes import HERE, Recipe, read_recipes
from nl2code_training.code.rewording import reword

VIGNETTES = HERE / "vignettes"
VIGNETTE_FILES = sorted(VIGNETTES.glob("*.txt"))


def read_vignettes(files: Iterable[Path] = VIGNETTE_FILES) -> list[Recipe]:
    """They are recipes with no slots, whose set-up is the buffer until the next set-up."""
    vignettes, buffer = [], ""
    for vignette in read_recipes(files):
        buffer = vignette.setup or buffer
        vignettes.append(replace(vignette, setup=buffer))
    return vignettes


def vignette_draft(vignette: Recipe, rng: random.Random) -> Draft:
    variables = [
        v.with_fields(rng.sample(v.type.fields, len(v.type.fields)))
        for v in _variables(vignette.setup)
    ]
    rng.shuffle(variables)
    phrasing = rng.choice(vignette.phrasings)
    comment = reword(phrasing, Fillers(rng)) if rng.random() < 0.5 else phrasing
    fields = {field.name for variable in variables for field in variable.type.fields}
    values = {word.copied for word in Request(comment, variables).words if word.role != "mark"}
    names = {variable.name for variable in variables} | _assigned(vignette.code) & values
    return Draft(comment, mark_copies(comment, vignette.code, names, fields, values), variables)


@cache
def _variables(buffer: str) -> list[Variable]:
    return list(Buffer(with_imports(buffer)).scope("").variables)


def _assigned(code: str) -> set[str]:
    return set(re.findall(r"^\s*(?:def )?(\w\w+)(?= = |\(.*\):$)", code, re.MULTILINE))
