"""Compose training requests from recipes: alone, chained, or with a named target."""

import ast
import itertools
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nl2code.completion.variables import Field, Variable
from nl2code_training.code.check import example_code
from nl2code_training.code.drafts import COPY, Draft, copied, plain
from nl2code_training.code.fillers import FILLERS
from nl2code_training.code.recipes import SLOT, Recipe, family, slots_in
from nl2code_training.code.rewording import reword
from nl2code_training.code.scene import Filling, Scene

# The variable slots that a result of each shape can fill.
_FITS = {
    "list[int]": ("nums", "items"),
    "list[float]": ("nums", "floats", "items"),
    "list[str]": ("words", "items"),
    "list[dict[int]]": ("records",),
    "list[list[int]]": ("nested",),
    "set[str]": ("group",),
    "set[int]": ("group",),
    "dict[int]": ("mapping",),
    "Counter[int]": ("counter",),
    "str": ("text",),
    "float": ("number",),
    "datetime": ("when",),
    "date": ("day",),
    "ndarray[1,f]": ("vector",),
    "ndarray[2,f]": ("matrix",),
    "Series[f]": ("series",),
    "DataFrame[col,col2,col3,textcol,textcol2,datecol]": ("df",),
}
_LONGEST_LINK = 64  # characters of code
_NAMING_AFTER = (
    *("{do} into {name}", "{do} into {name}", "{do}, into {name}", "{do} as {name}"),
    *("{do} and store it in {name}", "{do}, call it {name}", "{do} -> {name}"),
    *("{do} and save it as {name}", "{do} and assign the result to {name}"),
    *("{do} into a variable named {name}", "{do}, stored in {name}"),
)
_NAMING = (
    *_NAMING_AFTER,
    *("{name} = {thing}", "set {name} to {thing}", "store {thing} in {name}", "{name}: {thing}"),
    *("put {thing} in a variable called {name}", "let {name} be {thing}"),
)
# A block's result: what it fills in a loop, or else what it reads at the end of a `with`.
_BLOCK_RESULT = re.compile(r"([a-z_]+) = .*\nfor (?s:.*)|with .*:\n(?:    .*\n)*    ([a-z_]+) = .*")
_COMPARISON = re.compile(rf"{copied('([A-Za-z0-9_ ]+)')}(?:'\])? [!=]= '{COPY.pattern}'")
_PRINTING = ("print {thing}", "print {thing}", "{do} and print it", "print out {thing}")
_RETURNING = ("return {thing}", "{do} and return it")
_SEQUELS = (", then ", " and ", " and then ", ", ", " then ")


def _emphasis(recipe: Recipe) -> int:
    """The long tail shares few symbols with the rest, so it takes more showings to learn."""
    return 2 if recipe.origin.startswith("how_to") else 1


class Pool:
    """Recipes to draw from: those with short code and many phrasings are the everyday ones."""

    def __init__(self, recipes: Sequence[Recipe], brevity: float = 1) -> None:
        self._recipes = recipes
        weights = (_emphasis(r) * len(r.phrasings) / (50 + len(r.code)) ** brevity for r in recipes)
        self._cumulative = list(itertools.accumulate(weights))

    def draw(self, rng: random.Random) -> Recipe:
        return rng.choices(self._recipes, cum_weights=self._cumulative)[0]


class Composer:
    def __init__(self, shapes: dict[Recipe, str]) -> None:
        """`shapes` holds the shape of each recipe's result."""
        self._all = Pool(list(shapes))
        self._values = {
            r for r, shape in shapes.items() if shape != "NoneType" and _is_expression(r)
        }
        givers, takers = defaultdict(list), defaultdict(list)
        for recipe in (r for r in shapes if r in self._values and len(r.code) <= _LONGEST_LINK):
            for slot in _FITS.get(shapes[recipe], ()):
                # A result that has fields must get them from a variable of its own kind.
                if slot not in ("records", "df") or recipe.variables == [slot]:
                    givers[slot].append(recipe)
            if len(recipe.variables) == 1 and recipe.code.count(f"${recipe.variables[0]}") == 1:
                takers[recipe.variables[0]].append(recipe)
        chainable = [
            r
            for slot, recipes in takers.items()
            if givers[slot]
            for r in recipes
            if "f'" not in r.code
        ]
        self._givers = {slot: Pool(recipes, brevity=4) for slot, recipes in givers.items()}
        self._takers = Pool(chainable, brevity=5) if chainable else None

    def request(self, rng: random.Random) -> Draft:
        scene = Scene(rng)
        if (
            self._takers
            and scene.chance(0.16)
            and (chained := self._chain(scene, self._takers.draw(rng)))
        ):
            code, comment = chained
        else:
            recipe = self._all.draw(rng)
            phrasing = rng.choice(recipe.phrasings)
            scene.formal = scene.chance(0.55 if phrasing[0].isupper() else 0.08)
            if recipe in self._values and scene.chance(0.24):
                recipe, phrasing = _put_to_use(recipe, phrasing, scene)
            elif (named := _with_named_result(recipe)) and scene.chance(0.3):
                recipe, phrasing = (
                    named,
                    rng.choice(_NAMING_AFTER).format(do=phrasing, name="$new3"),
                )
            code, comment = scene.play(recipe, reword(phrasing, scene), {})
        variables = scene.buffer(comment)
        return Draft(
            comment, code, _with_values(variables, code) if scene.chance(0.5) else variables
        )

    def _chain(self, scene: Scene, outer: Recipe) -> Filling | None:
        """`outer`, applied to another recipe's result."""
        rng, slot = scene.rng, outer.variables[0]
        inner = self._givers[slot].draw(rng)
        phrasings = [p for p in outer.phrasings[:4] if slots_in(p).count(slot) and "$one" not in p]
        if not phrasings or inner is outer:
            return None
        phrasing = rng.choice(phrasings)
        nested = scene.chance(0.4)
        first = (
            inner.phrasings[0] if nested else rng.choice(inner.phrasings[1:3] or inner.phrasings)
        )
        code, words = scene.play(inner, reword(first, scene), {})
        if not _is_atom(plain(code)) and not re.search(rf"\(\${slot}[,)]", outer.code):
            code = f"({code})"
        if scene.chance(0.2):
            outer, phrasing = _put_to_use(outer, phrasing, scene, keep_phrasing=True)
        if nested:
            return scene.play(outer, reword(phrasing, scene), {slot: Filling(code, words)})
        pronoun = rng.choice(["it", "the result", "them" if slot.endswith("s") else "that"])
        phrasing = re.sub(rf"(the )?((list|string|dict|array) )?\${slot}\b", f"${slot}", phrasing)
        if scene.chance(0.4):
            phrasing = re.sub(rf"( (of|in|from))? ?\${slot}\b", "", phrasing).strip()
        code, sequel = scene.play(
            outer, reword(phrasing, scene, opener=False), {slot: Filling(code, pronoun)}
        )
        return Filling(code, words + rng.choice(_SEQUELS) + sequel)


def remark(text: str, rng: random.Random) -> Draft:
    """An ordinary comment, among variables, and no code."""
    scene = Scene(rng)
    slots = [slot for slot in slots_in(text) if family(slot) in FILLERS["variables"]]
    text = SLOT.sub(lambda match: match[0] if match[1] in slots else "it", text)
    _, comment = scene.play(
        Recipe(" ".join(f"${slot}" for slot in slots), ()), reword(text, scene), {}
    )
    return Draft(comment, "", scene.buffer(comment))


def _with_values(variables: list[Variable], code: str) -> list[Variable]:
    """A buffer that spells its records out shows the value that a field is compared with."""
    compared = dict(_COMPARISON.findall(code))

    def showing(field: Field) -> Field:
        return replace(field, values=(compared[field.name],)) if field.name in compared else field

    return [variable.with_fields(map(showing, variable.type.fields)) for variable in variables]


def _put_to_use(
    recipe: Recipe, phrasing: str, scene: Scene, keep_phrasing: bool = False
) -> tuple[Recipe, str]:
    """Ask for an expression's value to be named, printed or returned."""
    code, forms = scene.rng.choices(
        [("$new3 = {}", _NAMING), ("print({})", _PRINTING), ("return {}", _RETURNING)], [14, 4, 2]
    )[0]
    form = scene.rng.choice([form for form in forms if "{do}" in form or not keep_phrasing])
    phrasing = form.format(do=phrasing, thing=recipe.phrasings[0], name="$new3")
    return Recipe(code.format(recipe.code), ()), phrasing


def _with_named_result(recipe: Recipe) -> Recipe | None:
    block = _BLOCK_RESULT.fullmatch(recipe.code)
    if not block or "$new" in recipe.code or "print(" in recipe.code:
        return None
    return Recipe(re.sub(rf"(?<![\w.$']){block[1] or block[2]}\b(?!=)", "$new3", recipe.code), ())


def _is_expression(recipe: Recipe) -> bool:
    body = ast.parse(example_code(recipe)).body
    return len(body) == 1 and isinstance(body[0], ast.Expr)


def _is_atom(code: str) -> bool:
    loose = ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.UnaryOp | ast.Lambda
    try:
        return not isinstance(ast.parse(code, mode="eval").body, loose)
    except SyntaxError:
        return False
