"""Check recipes: each must be well formed, and run on its slots' example values."""

import ast
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nl2code.completion.names import with_imports
from nl2code_training.code.recipes import (
    DEGREES,
    LITERALS,
    NAMES,
    VARIABLES,
    Recipe,
    family,
    fill,
    read_recipes,
    slots_in,
)
from nl2code_training.code.sandbox import Outcome, Trial, run_trials
from nl2code_training.code.vignettes import VIGNETTES, read_vignettes

_COPIED = LITERALS | NAMES


def example_code(recipe: Recipe) -> str:
    """The recipe's code with example literals, and each variable named after its slot."""
    return fill(recipe.code, _example)


def _example(slot: str) -> str:
    return _COPIED.get(slot, f"{slot}_")


def form_fault(recipe: Recipe) -> str | None:
    if not recipe.code or not recipe.phrasings:
        return "a recipe needs code and a phrasing"
    for slot in recipe.slots:
        if slot not in _COPIED and slot not in recipe.variables:
            return f"unknown slot ${slot}"
    for phrasing in recipe.phrasings:
        said = set(slots_in(phrasing))
        if not said.isdisjoint(DEGREES):
            said |= {"key", "attr", "col"}.intersection(recipe.slots) or {"key"}
        if unused := said - {*recipe.slots, *DEGREES, *(["one"] if recipe.variables else [])}:
            return f"${min(unused)} is not in the code: {phrasing}"
        if unsaid := (set(recipe.slots) & set(_COPIED)) - said:
            return f"${min(unsaid)} is not in the phrasing: {phrasing}"
    try:
        ast.parse(example_code(recipe))
    except SyntaxError as error:
        return f"SyntaxError: {error.msg}"
    return None


def as_trial(recipe: Recipe) -> Trial:
    context = "\n".join(f"{slot}_ = {VARIABLES[family(slot)]}" for slot in recipe.variables)
    context += f"\n{fill(recipe.setup, _example)}"
    code = example_code(recipe)
    if code.startswith("raise "):
        code = f"with contextlib.suppress({re.split(r'[ (]', code)[1]}):\n    {code}\nNone"
    try:
        compile(code, "<recipe>", "exec")
    except SyntaxError:  # return, yield, break and continue need something round them
        body = textwrap.indent(f"{context}\n{code}", " " * 8)
        code = f"def function():\n    for _ in [0]:\n{body}\nfunction()\nNone"
    return Trial(with_imports(context), with_imports(code), with_samples=True)


def check_recipes(recipes: Sequence[Recipe]) -> list[Outcome]:
    faults = [form_fault(recipe) for recipe in recipes]
    sound = [recipe for recipe, fault in zip(recipes, faults, strict=True) if not fault]
    outcomes = iter(run_trials([as_trial(recipe) for recipe in sound]))
    return [Outcome(fault) if fault else next(outcomes) for fault in faults]


def check_vignettes(vignettes: Sequence[Recipe]) -> list[Outcome]:
    trials = []
    for vignette in vignettes:
        program = f"{vignette.setup}\n{vignette.code}"
        with suppress(SyntaxError):  # The sandbox reports it.
            program = with_imports(program)
        trials.append(Trial("", program, with_samples=True))
    return run_trials(trials)


def report_faults(files: Sequence[Path]) -> int:
    lifelike = [file for file in files if file.resolve().parent == VIGNETTES.resolve()]
    recipes = read_recipes(file for file in files if file not in lifelike)
    vignettes = read_vignettes(lifelike)
    outcomes = check_recipes(recipes) + check_vignettes(vignettes)
    faults = [
        f"{recipe.origin}: {recipe.code.splitlines()[:1]} {outcome.error}"
        for recipe, outcome in zip(recipes + vignettes, outcomes, strict=True)
        if outcome.error
    ]
    print(*faults, f"{len(outcomes) - len(faults)} of {len(outcomes)} run", sep="\n")
    return len(faults)
