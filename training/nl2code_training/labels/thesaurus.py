"""Our model-written thesaurus of columns, tables and values. thesaurus/README.md has its format."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nl2code.questions.words import split_words

from .notation import ROLES, ColumnSpec, Domain, TableSpec

THESAURUS = Path(__file__).parent / "thesaurus"
TABLE, VALUE = "T", "="
_HOST_COLUMNS = 12


@dataclass(frozen=True)
class Concept:
    kind: str
    """A column's kind, TABLE or VALUE."""
    names: list[str]
    nouns: list[str]
    cues: list[str]
    """Verbs and adjectives that imply it. One for a high value has a +, and a low one a -."""

    @property
    def wordings(self) -> list[str]:
        return [*self.names, *self.nouns, *(cue.lstrip("+-") for cue in self.cues)]

    def column(self, name: str) -> ColumnSpec:
        return ColumnSpec("A", name, ROLES[self.kind], self.nouns)


@cache
def concepts() -> list[Concept]:
    files = sorted(THESAURUS.glob("*.txt"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [_read_concept(line) for line in lines if line.strip()]


def _read_concept(line: str) -> Concept:
    kind, rest = line.split(" ", 1)
    parts = [*rest.split("|"), "", ""][:3]
    return Concept(kind, *(list(filter(None, map(str.strip, p.split(",")))) for p in parts))


def hosts() -> Iterator[Domain]:
    """Tables of neighbouring entries, which share a subject, for questions to be moved to."""
    rng = random.Random(0)
    tables = [each for each in concepts() if each.kind == TABLE]
    columns = [each for each in concepts() if each.kind in ROLES]
    for start in range(0, len(columns), _HOST_COLUMNS // 2):
        table = rng.choice(tables)
        host, taken = Domain({"A": TableSpec(table.names[0], table.nouns)}), set[str]()
        for concept in columns[start : start + _HOST_COLUMNS]:
            wordings = {" ".join(split_words(text)) for text in concept.names + concept.nouns}
            if taken.isdisjoint(wordings):
                taken |= wordings
                host.columns[concept.names[0]] = concept.column(rng.choice(concept.names))
        yield host
