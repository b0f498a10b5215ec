"""The stream of examples that the comment-to-code model learns from."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from nl2code.completion.request import TAGS, Request
from nl2code.neural.prompt import Example
from nl2code_training.code import stack_overflow
from nl2code_training.code.check import check_recipes, form_fault
from nl2code_training.code.composer import Composer, remark
from nl2code_training.code.drafts import Draft
from nl2code_training.code.recipes import HERE, Recipe, names_in, read_recipes
from nl2code_training.code.symbols import SYMBOLS, Symbols, learn_symbols
from nl2code_training.code.vignettes import read_vignettes, vignette_draft

_SHARES = {"recipes": 61, "vignettes": 30, "remarks": 3, "curated": 6, "own": 25}
_VOCABULARY_SAMPLES = 80_000


class Drafts:
    """The mixture of comments and code. With no `data`, it leaves CoNaLa out."""

    def __init__(self, data: Path | None, run: Path, own: Sequence[Draft] = ()) -> None:
        run.mkdir(parents=True, exist_ok=True)
        self.recipes = _working_recipes(run / "shapes.json")
        self.names = names_in(" ".join(recipe.code for recipe in self.recipes))
        self._composer = Composer(self.recipes)
        self._vignettes = read_vignettes()
        self._remarks = (HERE / "remarks.txt").read_text(encoding="utf-8").splitlines()
        self._pairs = {
            "curated": stack_overflow.curated_drafts(data, self.names) if data else [],
            "own": list(own),
        }
        self._odds = {name: odds for name, odds in _SHARES.items() if self._pairs.get(name) != []}

    def __call__(self, rng: random.Random) -> Draft:
        (source,) = rng.choices(list(self._odds), list(self._odds.values()))
        if source == "recipes":
            return self._composer.request(rng)
        if source == "vignettes":
            return vignette_draft(rng.choice(self._vignettes), rng)
        if source == "remarks":
            return remark(rng.choice(self._remarks), rng)
        return rng.choice(self._pairs[source])


class CodeTask:
    tags = TAGS

    def __init__(self, draft: Callable[[random.Random], Draft], run: Path) -> None:
        self.draft = draft
        if not (run / SYMBOLS).exists():
            rng = random.Random(0)
            learn_symbols((draft(rng).code for _ in range(_VOCABULARY_SAMPLES)), run / SYMBOLS)
        self._symbols = Symbols(run / SYMBOLS)
        self.symbols = self._symbols.texts

    def sample(self, rng: random.Random) -> Example:
        return self.example(self.draft(rng))

    def example(self, draft: Draft) -> Example:
        request = Request(draft.comment, draft.variables)
        return Example(request.prompt, self._symbols.actions(draft.code, request.units))


def _working_recipes(cache: Path) -> dict[Recipe, str]:
    """Each recipe that runs, with its result's shape. Those with the same code are merged."""
    merged: dict[str, Recipe] = {}
    for recipe in read_recipes():
        if not form_fault(recipe):
            first = merged.get(recipe.code, replace(recipe, phrasings=()))
            merged[recipe.code] = replace(first, phrasings=first.phrasings + recipe.phrasings)
    recipes = list(merged.values())

    shapes: dict[str, str] = json.loads(cache.read_bytes()) if cache.exists() else {}
    if unseen := [recipe for recipe in recipes if recipe.code not in shapes]:
        outcomes = check_recipes(unseen)
        shapes |= {r.code: outcome.shape for r, outcome in zip(unseen, outcomes, strict=True)}
        cache.write_text(json.dumps(shapes), encoding="utf-8")
    return {recipe: shapes[recipe.code] for recipe in recipes if shapes[recipe.code]}
