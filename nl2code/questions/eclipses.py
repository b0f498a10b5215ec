"""Columns that a question seems to mention only because it spells out a sibling's name.

"Net pay" is no mention of `gross_pay` or of `pay`, and "genre name" none of `Track.Name`.
"""

from collections.abc import Collection, Iterator, Sequence

from .catalog import Catalog, Field
from .lexicon import Lexicon
from .spans import Span
from .words import singular

Positions = frozenset[int]

_FAMILIES = {"integer": "number", "category": "text"}


def eclipses(
    fields: Collection[Field],
    spans: Sequence[Span],
    catalog: Catalog,
    lexicon: Lexicon,
) -> Iterator[tuple[Field, set[int]]]:
    """Each field, with the positions that belong to the name of another of its kind."""
    said = {p: singular(span.word) for p, span in enumerate(spans) if span.word[0].isalnum()}
    positions, words = list(said), list(said.values())

    def runs(*names: str) -> list[Positions]:
        wanted = [singular(word) for name in names for word in lexicon.name_words(name)]
        starts = (s for s in range(len(words)) if words[s : s + len(wanted)] == wanted)
        return [frozenset(positions[start : start + len(wanted)]) for start in starts]

    has_tables = len(catalog.relations) > 1
    plain = {field: runs(field.name) for field in fields}
    qualified = {f: runs(f.table, f.name) if has_tables and plain[f] else [] for f in fields}
    spelt_out = [field for field in fields if plain[field]]
    for field in fields:
        own = plain[field] + qualified[field]
        taken = {
            position
            for rival in spelt_out
            if rival is not field and _family(rival) == _family(field)
            for run in qualified[rival] + plain[rival] * (rival.table == field.table)
            if all(mine < run or mine.isdisjoint(run) for mine in own)
            for position in run
        }
        yield field, taken


def _family(field: Field) -> str:
    return _FAMILIES.get(field.role, field.role)
