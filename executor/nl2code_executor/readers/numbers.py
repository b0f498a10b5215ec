"""Recognises numbers as people write them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from .formats import DressedNumber, Number

PLAIN_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,37}")
PLAIN = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[-+]?(?i:inf|infinity)")
CODE = re.compile(r"\s*(?:0[0-9]+|\+[0-9]{8,}|[0-9]{39,})\s*")
"""Digits that would lose something as a number: a postcode, a telephone number."""
EITHER_MARK = r"[^.,]*|[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*"
"""Cells such as 1,234, which don't show which mark is the decimal one."""

_GAP = "[ \t\u00a0\u202f]*"
_SIGN = "[-+\u2212]?"
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|Rs\.?)"
_UNIT = rf"{_CURRENCY}|%|°[CF]?|[kcm]?m|[km]?g|lbs?|ms|[KMG]B|(?<=\s)[^\W\d_]{{1,8}}(?:/[a-z]+)?"
_BODIES = {
    mark: (
        rf"(?:[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
        rf"|[0-9]+)(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?|[{mark}][0-9]+"
    )
    for mark, group in ((".", "[, '\u2019\u00a0\u202f]"), (",", "[. '\u2019\u00a0\u202f]"))
}


def _shape(body: str, before: str, after: str) -> str:
    inner = f"{before}{_GAP}{_SIGN}{body}{_GAP}{after}"
    return rf"{_GAP}(?:{_SIGN}{inner}-?|{before}{_GAP}\({inner}\){after}){_GAP}"


_DRESSED = re.compile(
    rf"\s*\(?{_SIGN}(?P<before>{_CURRENCY})?\s*\(?{_SIGN}"
    rf"(?P<body>[.,]?[0-9](?:[0-9., '\u2019\u00a0\u202f]*[0-9])?(?:[eE][-+]?[0-9]+)?)"
    rf"\s*(?P<after>{_UNIT})?[-)]?\s*"
)


@dataclass(frozen=True)
class Written:
    """How one cell writes its number."""

    marks: frozenset[str]
    """The decimal marks under which it is a number."""
    unit: str
    body: str

    def value(self, mark: str) -> float:
        return float(re.sub(f"[^-+0-9eE{mark}]", "", self.body).replace(",", "."))


@lru_cache(maxsize=4096)
def written(cell: str) -> Written | None:
    if not (match := len(cell) < 80 and _DRESSED.fullmatch(cell)):
        return None
    marks = frozenset(mark for mark, body in _BODIES.items() if re.fullmatch(body, match["body"]))
    if not marks or (match["before"] and match["after"]) or cell.count("(") != cell.count(")"):
        return None
    return Written(marks, match["before"] or match["after"] or "", match["body"])


def plain_format(cells: Collection[str]) -> Number | None:
    if all(map(PLAIN_WHOLE.fullmatch, cells)):
        return Number(kind="integer", is_huge=any(abs(int(cell)) >= 2**63 for cell in cells))
    return Number(kind="number") if all(map(PLAIN.fullmatch, cells)) else None


def dressed_format(numbers: Collection[Written], mark: str, unit: str) -> DressedNumber:
    is_whole = not any(re.search(f"[{mark}eE]", number.body) for number in numbers)
    body = f"(?:{_BODIES[mark]})"
    if is_whole:
        body = body.partition(f"(?:[{mark}][0-9]+)?")[0].replace("|[0-9]+", "|0|[1-9][0-9]*") + ")"
    # A bare 0.12 among percentages could be 12% or 0.12%.
    label = f"(?:{re.escape(unit)})?" if unit else ""
    shape = _shape(body, "", "%") + f"|{_GAP}0{_GAP}" if unit == "%" else _shape(body, label, label)
    remarks = ["a decimal comma"] * (mark == "," and not is_whole)
    remarks += ["thousands separators"] * any(
        re.search(f"[^-+0-9eE{mark}]", n.body) for n in numbers
    )
    remarks += [f"the unit {unit!r} dropped, so that 12{unit} is 12"] * bool(unit)
    return DressedNumber(
        kind="integer" if is_whole else "number",
        is_huge=is_whole and any(number.value(mark) >= 2**62 for number in numbers),
        shape=shape,
        decimal=mark,
        unit=unit,
        remark=f"was read as numbers with {' and '.join(remarks)}" if remarks else "",
    )
