"""Turn a written question into a case: as it stands, or moved to another schema."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from nl2code.questions.catalog import Catalog, Field, Relation, Role
from nl2code.questions.grammar import REFUSALS
from nl2code.questions.words import singular, split_words
from nl2code_executor import OPERATORS, ForeignKey, Kind

from .cases import Case, Literal, Part, Unteachable
from .naming import mistype, restyle
from .notation import BLANK, MARK, ColumnSpec, Domain, Item, Letter, TableSpec, Value, Written
from .siblings import siblings

_KINDS: dict[Role, Kind] = {"number": "number", "integer": "integer", "year": "integer"}
_KINDS |= {"category": "text", "text": "text", "date": "date", "flag": "boolean", "key": "integer"}
_STAND_INS: dict[Role, tuple[Role, ...]] = {"number": ("number", "integer")}
_STAND_INS |= {"integer": ("integer", "number")}


def as_written(written: Written) -> Case:
    return Staging(written).case()


def domain_of(catalog: Catalog) -> Domain:
    """An outside database as a host for our questions."""
    domain = Domain()
    targets = {
        (key.table, key.columns[0]): f"{key.target}.{key.target_columns[0]}"
        for key in catalog.schema.foreign_keys
    }
    for relation in catalog.relations:
        noun = " ".join(split_words(relation.name))
        nouns = [noun, noun.removesuffix("s") + "s"]
        domain.tables[relation.name] = TableSpec(relation.name, nouns)
    for field in catalog.fields:
        target = targets.get((field.table, field.name))
        values = field.values[:12] if field.role in ("category", "text") else ()
        spec = ColumnSpec(field.table, field.name, field.role, [], values, target)
        domain.columns[f"{field.table}.{field.name}"] = spec
    return domain


def learn_values(domain: Domain) -> None:
    """Add to each column the values that questions compare it with, and their wordings."""
    for written in domain.questions:
        said = {(m["cell"] or m["said"]): m["said"] for m in MARK.finditer(written.text)}
        for value, is_whole in _text_values(written):
            column = domain.columns[value.column or ""]
            if is_whole and value.text not in column.values:
                column.values += (value.text,)
            if is_whole and value.text in said:
                column.sayings.setdefault(value.text, []).append(said[value.text])


def _text_values(written: Written) -> list[tuple[Value, bool]]:
    """Each text value of the label, and whether it is a whole cell."""
    columns = written.domain.columns
    return [
        (item, not any(part in OPERATORS and OPERATORS[part].matches_text for part in clause))
        for clause in written.clauses
        for item in clause
        if isinstance(item, Value)
        and item.column in columns
        and _KINDS[columns[item.column].role] == "text"
    ]


class Staging:
    """A written question, whose columns, names and values can be changed before it is used."""

    def __init__(self, written: Written) -> None:
        self._written = written
        self._tables = dict(written.domain.tables)
        self._columns = dict(written.domain.columns)
        self._marks = list(MARK.finditer(written.text))
        self._said = [mark["noun"] or mark["said"] for mark in self._marks]
        self._cells: dict[str, str] = {}
        self._text_values = _text_values(written)
        if written.domain.is_blank:
            self._text_values += [
                (Value(m["said"], m["said"][0]), True)
                for m in self._marks
                if m["said"] and all(m["said"] != value.text for value, _ in self._text_values)
            ]
        self._named = {mark["letter"] for mark in self._marks if mark["letter"]}
        letters = [i.letter for clause in written.clauses for i in clause if isinstance(i, Letter)]
        self._used = list(dict.fromkeys([*letters, *sorted(self._named & self._columns.keys())]))
        self._used += sorted({str(v.column) for v, _ in self._text_values} - set(self._used))
        self._home = written.table
        self._removed: str | None = None

    def move_to(self, host: Domain, spares: Sequence[ColumnSpec], rng: random.Random) -> None:
        """Swap what the question names for the host's columns. What it only implies stays."""
        marked = {mark["cell"] or mark["said"] for mark in self._marks}
        fixed = {value.column for value, _ in self._text_values if value.text not in marked}
        valued = {value.column for value, _ in self._text_values}
        sizes = Counter(column.table for column in host.columns.values())
        (home,) = rng.choices(list(sizes), [size**2 for size in sizes.values()])
        joined = {home} | {
            host.columns[c.target].table
            for c in host.columns.values()
            if c.table == home and c.target in host.columns
        }
        free = rng.sample(list(host.columns.values()), len(host.columns))
        self._tables, self._home = dict(host.tables), home
        columns = {}
        for letter in self._used:
            own = columns[letter] = replace(self._columns[letter], table=home, target=None)
            if own.name == BLANK or letter in (self._named | valued) - fixed:
                tables = joined if own.role in ("category", "text") else {home}
                offers = [c for c in free if c.table in tables] + rng.sample(spares, 60)
                taken = {column.name for column in columns.values()}
                fitting = (c for c in offers if c.name not in taken and self._fits(letter, c))
                if not (chosen := next(fitting, None)):
                    raise Unteachable("no column fits")
                if chosen not in free:
                    chosen = replace(chosen, table=home, target=None)
                columns[letter] = chosen
                self._reword(letter, chosen, rng)
            elif self._written.domain.is_blank:
                name = restyle(rng.choice(own.nouns), rng, is_number=own.role != "flag")
                columns[letter] = replace(own, name=name)
                own_words = {word for noun in own.nouns for word in split_words(noun)}
                free = [c for c in free if own_words.isdisjoint(split_words(" ".join(c.nouns)))]
            if letter not in self._named | valued:
                # An implied column must be the only one that could be meant.
                rivals = ("date", "year") if own.role in ("date", "year") else ("text",)
                free = [c for c in free if c.role not in rivals or own.role not in rivals]
        taken_names = {(column.table, column.name.lower()) for column in columns.values()}
        self._columns = columns | {
            f"_{key}": replace(column, target=column.target and f"_{column.target}")
            for key, column in host.columns.items()
            if column in free and (column.table, column.name.lower()) not in taken_names
        }
        self._say("A", rng.choice(host.tables[home].nouns or ["rows"]))
        if "A" not in self._named and len(host.tables) == 1 and not self._written.domain.is_blank:
            self._tables = {home: self._written.domain.tables["A"]}
        # Only a column or a noun can tell which of several tables is meant.
        owners = {column.table for column in columns.values()}
        if "A" not in self._named and home not in owners and len(host.tables) > 1:
            if len(owners) != 1:
                raise Unteachable("nothing names the table")
            self._home = owners.pop()

    def vary_names(self, rng: random.Random) -> None:
        """Rename some columns after one of their nouns, and call some by another."""
        for letter, column in self._columns.items():
            if letter in self._named and rng.random() < 0.25:
                self._say(letter, self._mention(column, rng))
            if column.nouns and rng.random() < 0.3:
                is_number = column.role in ("number", "integer")
                name = restyle(rng.choice(column.nouns), rng, is_number=is_number)
                if all(name.lower() != other.name.lower() for other in self._columns.values()):
                    self._columns[letter] = replace(column, name=name)
        if len(self._tables) == 1 and rng.random() < 0.3:
            nouns = self._tables[self._home].nouns
            self._tables[self._home] = TableSpec(
                rng.choice([*nouns, "data", "export", "Sheet1"]), nouns
            )

    def add_siblings(self, rng: random.Random) -> None:
        """Make one or two named numbers part of a family of columns with like names."""
        named = sorted(self._named & self._columns.keys())
        numbers = [letter for letter in named if self._columns[letter].role in _STAND_INS]
        if not numbers:
            return
        letters = rng.sample(numbers, min(len(numbers), rng.randint(1, 2)))
        column = self._columns[letters[0]]
        family = siblings(" ".join(split_words(rng.choice(column.nouns or [column.name]))), rng)
        others = {c.name.lower() for key, c in self._columns.items() if key not in letters}
        if others.isdisjoint(sibling.name for sibling in family):
            for letter, (name, said) in zip_longest(letters, family):
                like = self._columns.get(letter, column)
                self._columns[letter or f"_{name}_"] = replace(like, name=name, nouns=[said])
                self._say(letter or name, said)

    def add_chance_value(self, rng: random.Random) -> None:
        """Real columns hold thousands of cells, and some share a word with any question."""
        texts = [letter for letter, column in self._columns.items() if column.values]
        words = split_words(MARK.sub("", self._written.text))
        if texts and words:
            column = self._columns[letter := rng.choice(texts)]
            cell = f"{rng.choice(words)} {rng.choice(['', 'park', 'two', 'lane'])}".title().strip()
            self._columns[letter] = replace(column, values=(*column.values, cell))

    def remove_column(self, rng: random.Random) -> None:
        """Take away a column that the question needs, so that it must be refused."""
        letters = [i.letter for c in self._written.clauses for i in c if isinstance(i, Letter)]
        letters = [letter for letter in letters if self._mark_of(letter) is not None]
        if not letters or any(column.target for column in self._columns.values()):
            return
        letter = rng.choice(letters)
        said = set(map(singular, split_words(self._said[self._mark_of(letter) or 0])))
        for key, column in self._columns.items():
            names = [*column.nouns, column.name, *column.values]
            if key != letter and any(said <= set(map(singular, split_words(n))) for n in names):
                return
        self._removed = letter

    def case(self, rng: random.Random | None = None) -> Case:
        question, places = self._question(rng)
        fields = {
            letter: _field(column, self._tables[column.table].name)
            for letter, column in self._columns.items()
            if letter != self._removed
        }
        relations = {
            letter: Relation(table.name, tuple(f for f in fields.values() if f.table == table.name))
            for letter, table in self._tables.items()
        }
        keys = tuple(
            ForeignKey(fields[letter].table, (column.name,), target.table, (target.name,))
            for letter, column in self._columns.items()
            if (target := fields.get(column.target or ""))
        )
        catalog = Catalog.of(list(relations.values()), keys)

        def part(item: Item) -> Part:
            if not isinstance(item, Value):
                return item if isinstance(item, str) else fields[item.letter]
            marks = zip(self._marks, places, strict=True)
            place = next((p for m, p in marks if (m["cell"] or m["said"]) == item.text), None)
            return Literal(
                self._cells.get(item.text, item.text), fields.get(item.column or ""), place
            )

        clauses: list[list[Part]] = []
        for clause in self._written.clauses:
            gone = Letter(self._removed or "?")
            if gone in clause or clause == ["missing"]:
                mark = self._mark_of(gone.letter)
                if mark is None:
                    return Case(question, catalog, [["inexpressible"]], None)
                before = clause[: clause.index(gone)] if gone in clause else []
                clauses.append([*map(part, before), "missing", Literal("", place=places[mark])])
                return Case(question, catalog, clauses, None)
            clauses.append(list(map(part, clause)))
        has_table = clauses[0][0] not in (*REFUSALS, "follow")
        return Case(question, catalog, clauses, relations[self._home] if has_table else None)

    def _question(self, rng: random.Random | None) -> tuple[str, list[range]]:
        """The question, and where each mark now is."""
        text, question, places, end = self._written.text, "", [], 0

        def typed(words: str) -> str:
            return mistype(words, rng) if rng and rng.random() < 0.02 else words

        for mark, said in zip(self._marks, self._said, strict=True):
            question += typed(text[end : mark.start()])
            start, end = len(question), mark.end()
            question += typed(said)
            places.append(range(start, len(question)))
        return question + typed(text[end:]), places

    def _mark_of(self, letter: str) -> int | None:
        """The mark that names the column, or else one that gives a value of it."""
        values = [value.text for value, _ in self._text_values if value.column == letter]
        marks = list(enumerate(self._marks))
        found = [i for i, mark in marks if mark["letter"] == letter]
        found += [i for i, mark in marks if (mark["cell"] or mark["said"]) in values]
        return found[0] if found else None

    def _fits(self, letter: str, column: ColumnSpec) -> bool:
        role = self._columns[letter].role
        needed = {value.text for value, _ in self._text_values if value.column == letter}
        return column.role in _STAND_INS.get(role, (role,)) and len(column.values) >= len(needed)

    def _reword(self, letter: str, column: ColumnSpec, rng: random.Random) -> None:
        self._say(letter, self._mention(column, rng))
        values = {v.text: is_whole for v, is_whole in self._text_values if v.column == letter}
        for text, cell in zip(values, rng.sample(column.values, len(values)), strict=True):
            said = rng.choice([cell, cell.lower(), *column.sayings.get(cell, ())])
            if not values[text]:
                cell = said = rng.choice([rng.choice(cell.split()), cell[: rng.randint(1, 3)]])
            self._cells[text] = cell
            for index, mark in enumerate(self._marks):
                if (mark["cell"] or mark["said"]) == text:
                    self._said[index] = said

    def _mention(self, column: ColumnSpec, rng: random.Random) -> str:
        """A joined column often goes by its table: "customer country", or "artist" for its name."""
        noun = _noun(column, rng)
        owners = self._tables[column.table].nouns
        if len(self._tables) == 1 or not owners:
            return noun
        owner = " ".join(map(singular, rng.choice(owners).split()))
        is_joined = column.table != self._home
        if is_joined and split_words(column.name)[-1:] in (["name"], ["title"]):
            return rng.choice([owner, owner, f"{owner} {split_words(column.name)[-1]}"])
        says_owner = owner not in noun and rng.random() < (0.35 if is_joined else 0.2)
        return f"{owner} {noun}" if says_owner else noun

    def _say(self, letter: str, words: str) -> None:
        for index, mark in enumerate(self._marks):
            if mark["letter"] == letter:
                self._said[index] = words


def _noun(column: ColumnSpec, rng: random.Random) -> str:
    roll = rng.random()
    if roll < 0.3 or not column.nouns:
        return column.name if roll < 0.1 else " ".join(split_words(column.name)) or column.name
    noun = column.nouns[0] if roll < 0.5 else rng.choice(column.nouns)
    return noun + "s" if rng.random() < 0.1 and not noun.endswith("s") else noun


def _field(column: ColumnSpec, table: str) -> Field:
    kind = _KINDS[column.role]
    return Field(table, column.name, kind, column.role, column.values, column.role == "text")
