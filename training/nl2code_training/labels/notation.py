"""The plain-text notation of our model-labelled questions. questions/README.md describes it.

Run this module on a file to list its faulty lines.
"""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nl2code.questions.catalog import Role
from nl2code.questions.grammar import CLAUSES
from nl2code_executor import COMPARED_STATS, OPERATORS, PATTERNS

QUESTIONS = Path(__file__).parent / "questions"
MARK = re.compile(
    r"\[(?P<letter>[A-Za-z?]) (?P<noun>[^]]+)\]|{(?P<said>[^}=]+)(?:=(?P<cell>[^}]+))?}"
)

BLANK = "_"
ROLES: dict[str, Role] = {"n": "number", "i": "integer", "y": "year", "c": "category"}
ROLES |= {"t": "text", "d": "date", "b": "flag", "k": "key"}
_HEADS = {"by": "group_by", "sort": "order_by"}
_REFUSALS = {"topic": "off_topic", "column": "missing", "change": "changes_data"}
_REFUSALS |= {"label": "inexpressible"}
_OPERAND = re.compile(r"([a-z])(?:([-+*/])([a-z]|[\d.]+))?")


@dataclass(eq=False)
class ColumnSpec:
    table: str
    name: str
    role: Role
    nouns: list[str]
    values: tuple[str, ...] = ()
    target: str | None = None
    """The letter of the column that a foreign key points to."""
    sayings: dict[str, list[str]] = field(default_factory=dict)
    """How questions have said each value."""


@dataclass(eq=False)
class TableSpec:
    name: str
    nouns: list[str]


class Letter(NamedTuple):
    """A column or, in capitals, a table."""

    letter: str


class Value(NamedTuple):
    text: str
    column: str | None = None
    """The letter of the column that a condition compares it with."""


Item = str | Letter | Value


@dataclass(eq=False)
class Domain:
    tables: dict[str, TableSpec] = field(default_factory=dict)
    columns: dict[str, ColumnSpec] = field(default_factory=dict)
    questions: list["Written"] = field(default_factory=list)
    is_blank: bool = False
    """Whether it is a pattern for schemas, whose BLANK columns have no names or values."""


@dataclass(eq=False)
class Written:
    domain: Domain
    text: str
    """The question with its marks."""
    clauses: list[list[Item]]
    table: str = "A"

    @property
    def question(self) -> str:
        return MARK.sub(lambda mark: mark["noun"] or mark["said"], self.text)


def read_domains(path: Path, faults: dict[str, str] | None = None) -> list[Domain]:
    """Read a file. A faulty line raises ValueError, or goes into `faults` with its cause."""
    domains: list[Domain] = []
    for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
        try:
            if line.startswith("# A ") or not domains:
                domains.append(Domain())
            read_line(line, domains[-1])
        except (ValueError, LookupError) as error:
            if faults is None:
                raise ValueError(f"{path}: {error}: {line}") from error
            faults[line] = str(error)
    return domains


def read_question(line: str, domain: Domain) -> Written:
    text, label = line.rsplit(" => ", 1)
    table = re.match(r" *([A-Z]):", label)
    clauses: list[list[Item]] = [["follow"]] if label.lstrip().startswith("+") else []
    parts = re.sub(r"^ *\+? *([A-Z]:)?", "", label).split(";")
    written = Written(domain, text.strip(), clauses, table[1] if table else "A")
    written.clauses += [c for part in parts for c in _read_clause(_words(part))]
    written.clauses.sort(key=clause_rank)
    letters = {mark["letter"] for mark in MARK.finditer(text)} - {None, "?"}
    letters |= {i.letter for clause in written.clauses for i in clause if isinstance(i, Letter)}
    if unknown := (letters | {written.table}) - domain.columns.keys() - domain.tables.keys():
        raise ValueError(f"no column or table {min(unknown)}")
    return written


def clause_rank(clause: Sequence[object]) -> int:
    head = "where" if clause[0] == "or" else clause[0]
    return 1 + CLAUSES.index(head) if head in CLAUSES else 0


def _words(part: str) -> list[str]:
    lexer = shlex.shlex(part, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.commenters = True, '"', ""
    return list(lexer)


def read_line(line: str, domain: Domain) -> None:
    if " => " in line:
        domain.questions.append(read_question(line, domain))
        return
    head, _, tail = line.partition("|")
    nouns = [noun.strip() for noun in tail.split(";") if noun.strip()]
    if match := re.fullmatch(r"# ([A-Z]) (.+?) *", head):
        domain.tables[match[1]] = TableSpec(match[2], nouns)
    elif match := re.fullmatch(r"([a-z]) ([niyctdbk]) (.+?)(?: >([a-z]))? *", head):
        letter, role, name = match[1], ROLES[match[2]], match[3]
        name, *cells = name.split(
            " : " if " : " in name or role not in ("category", "text") else " ", 1
        )
        name = re.sub(r" \S+\.\.\S+$", "", name)
        values = tuple(cell.strip() for cell in "".join(cells).split(", ") if cell.strip())
        values = values if role in ("category", "text") else ()
        table = list(domain.tables)[-1]
        domain.columns[letter] = ColumnSpec(table, name, role, nouns, values, match[4])
    else:
        raise ValueError("not a table, a column or a question")


def _read_clause(words: list[str]) -> list[list[Item]]:
    head, *rest = words
    head = _HEADS.get(head, head)
    if head == "no":
        return [[_REFUSALS[rest[0]]]]
    if head == "drop":
        return [[head, _HEADS.get(rest[0], rest[0])]]
    if head == "having":
        return [[head, *_read_test(rest, None)]]
    if head in ("or", "share"):
        return [[head, *_read_operand(rest[0]), *_read_test(rest[1:], rest[0])]]
    if rest and rest[0] in OPERATORS:
        return [["where", *_read_operand(head), *_read_test(rest, head)]]
    if head not in PATTERNS and head not in ("profile", "also", "use"):
        raise ValueError(f"unknown clause {head}")
    choices = [c for p in PATTERNS[head].parameters for c in p.choices] if head in PATTERNS else []
    clauses: list[list[Item]] = [[head]]
    for word in rest:
        if _OPERAND.fullmatch(word):
            if head == "group_by" and len(clauses[-1]) > 1:
                clauses.append([head])
            clauses[-1] += _read_operand(word)
        elif word in choices or re.fullmatch(r"[\d.]+", word):
            clauses[-1].append(word if word in choices else Value(word))
        else:
            raise ValueError(f"{head} doesn't take {word}")
    return clauses


def _read_operand(word: str) -> list[Item]:
    if not (match := _OPERAND.fullmatch(word)):
        raise ValueError(f"{word} is no column")
    left, sign, right = match.groups()
    if not sign:
        return [Letter(left)]
    return [sign, Letter(left), Letter(right) if right.isalpha() else Value(right)]


def _read_test(words: list[str], column: str | None) -> list[Item]:
    operator, *values = words
    if OPERATORS[operator].values not in (None, len(values)):
        raise ValueError(f"wrong number of values for {operator}")

    def item(word: str) -> Item:
        if word in ("true", "false") or (word[:1] == "@" and word[1:] in COMPARED_STATS):
            return word.lstrip("@")
        return Letter(word[1]) if re.fullmatch("@[a-z]", word) else Value(word, column)

    return [operator, *map(item, values)]


def main() -> None:
    path = Path(sys.argv[-1])
    faults: dict[str, str] = {}
    domains = read_domains(path, faults)
    for line, cause in faults.items():
        print(f"{cause}: {line}")
    if "--drop" in sys.argv:
        lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        path.write_text("".join(x for x in lines if x.rstrip("\n") not in faults), encoding="utf-8")
    print(sum(len(domain.questions) for domain in domains), "questions")


if __name__ == "__main__":
    main()
