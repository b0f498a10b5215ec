"""The ways in which a column's cells can be written, each with its SQL and its pandas form."""

import re
from dataclasses import dataclass

from ..code import quoted
from ..query.text import literal, literals
from ..schema import Column, Kind

SPACES = " \t\r\n\u00a0\u202f"
SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"}
MISFIT = "a cell doesn't fit its column"


@dataclass(frozen=True, kw_only=True)
class Format:
    kind: Kind
    missing: tuple[str, ...] = ()
    """The cells, besides empty ones, that were seen to stand for no value."""
    remark: str = ""
    """What to tell the user, following the column's name."""
    is_plain: bool = True
    """Whether pandas reads it correctly unaided."""

    def column(self, name: str) -> Column:
        return Column(name, self.kind)

    def value_sql(self, x: str) -> str:
        """The cell's value, or NULL if the cell doesn't fit the format."""
        raise NotImplementedError

    def python(self, x: str) -> str:
        """The values, from a Series of text."""
        raise NotImplementedError

    def is_filled_sql(self, x: str) -> str:
        return f"{x} NOT IN ({literals(self.missing)})" if self.missing else f"{x} IS NOT NULL"

    def misfit_sql(self, x: str) -> str:
        return f"{self.is_filled_sql(x)} AND {self.value_sql(x)} IS NULL"

    def read_sql(self, x: str, on_misfit: str = "NULL") -> str:
        value = f"COALESCE({self.value_sql(x)}, {on_misfit})"
        return f"CASE WHEN {self.is_filled_sql(x)} THEN {value} END"

    def checked_sql(self, x: str) -> str:
        return self.read_sql(x, f"error({literal(MISFIT)})")


@dataclass(frozen=True, kw_only=True)
class Text(Format):
    """With a `problem`, the cells are meant as `kind` but can't all be read as that."""

    kind: Kind = "text"
    problem: str | None = None
    undecided: str = ""
    """While every cell matches this, they can be read in two ways. Any other settles it."""

    def column(self, name: str) -> Column:
        return Column(name, self.kind, self.problem)

    def value_sql(self, x: str) -> str:
        # Trimming is slow, and few cells need it.
        is_bare = f"strlen({x}) = length({x}) AND {x} >= '!' AND NOT suffix({x}, ' ')"
        tidied = f"NULLIF(nfc_normalize(trim({x}, {literal(SPACES)})), '')"
        value = f"CASE WHEN {is_bare} THEN {x} ELSE {tidied} END"
        if self.undecided:
            return f"CASE WHEN regexp_full_match({x}, {literal(self.undecided)}) THEN {value} END"
        return value

    def misfit_sql(self, x: str) -> str:
        if self.undecided:
            return super().misfit_sql(x)
        is_error = f"trim({x}, {literal(SPACES)}) IN ({literals(sorted(SPREADSHEET_ERRORS))})"
        return f"CASE WHEN contains({x}, '#') THEN {self.is_filled_sql(x)} AND {is_error} END"

    def read_sql(self, x: str, on_misfit: str = "NULL") -> str:
        if self.undecided:
            return super().read_sql(x, on_misfit)
        return f"CASE WHEN {self.misfit_sql(x)} THEN {on_misfit} ELSE {super().read_sql(x)} END"

    def python(self, x: str) -> str:
        return x if self.is_plain else f'{x}.str.strip().str.normalize("NFC").replace("", None)'


@dataclass(frozen=True, kw_only=True)
class Blank(Format):
    kind: Kind = "number"

    def column(self, name: str) -> Column:
        return Column(name, self.kind, is_blank=True)

    def value_sql(self, x: str) -> str:
        return "CAST(NULL AS DOUBLE)"

    def python(self, x: str) -> str:
        return f'pd.to_numeric({x}, errors="coerce")'


@dataclass(frozen=True, kw_only=True)
class Boolean(Format):
    kind: Kind = "boolean"

    def value_sql(self, x: str) -> str:
        return f"CASE lower(trim({x})) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END"

    def python(self, x: str) -> str:
        return (
            f'{x}.str.strip().str.lower().map({{"true": True, "false": False}}).astype("boolean")'
        )


@dataclass(frozen=True, kw_only=True)
class Number(Format):
    is_huge: bool = False
    """Whether whole numbers go past 64 bits."""

    @property
    def _type(self) -> str:
        return "DOUBLE" if self.kind == "number" else "DECIMAL(38, 0)" if self.is_huge else "BIGINT"

    def value_sql(self, x: str) -> str:
        value = f"TRY_CAST({x} AS {self._type})"
        if self.kind == "number":
            # The cast alone would take 1_0.5 for 10.5, and "inf " for a number.
            number = f"NULLIF({value}, CAST('NaN' AS DOUBLE))"
            return f"CASE WHEN NOT (contains({x}, '_') OR suffix({x}, ' ')) THEN {number} END"
        # A plain cast would round 2.5, and drop the zeros of 007.
        return f"CASE WHEN CAST({value} AS TEXT) = {x} THEN {value} END"

    def python(self, x: str) -> str:
        return f'pd.to_numeric({x}, errors="coerce")'


@dataclass(frozen=True, kw_only=True)
class DressedNumber(Number):
    """With separators, a unit or a currency, or with the minus sign in another place."""

    is_plain: bool = False
    shape: str
    """A pattern that every cell matches."""
    decimal: str
    unit: str

    def value_sql(self, x: str) -> str:
        bare = f"replace({x}, {literal(self.unit)}, '')" if self.unit else x
        digits = f"regexp_replace({bare}, {literal(self._noise)}, '', 'g')"
        size = f"TRY_CAST(replace({digits}, ',', '.') AS {self._type})"
        signed = f"CASE WHEN regexp_matches({bare}, '[-\u2212(]') THEN -{size} ELSE {size} END"
        exponent = f"TRY_CAST(replace({x}, ',', '.') AS {self._type})"
        has_exponent = f"regexp_matches({x}, '[0-9][eE][-+]?[0-9]')"
        value = f"CASE WHEN {has_exponent} THEN {exponent} ELSE {signed} END"
        return f"CASE WHEN regexp_full_match({x}, {literal(self.shape)}) THEN {value} END"

    def python(self, x: str) -> str:
        x += f'.str.replace({quoted(self.unit)}, "")' if re.search("[.,eE]", self.unit) else ""
        x += '.str.replace(r"^(.*)- *$|[(\u2212]", r"-\\1", regex=True)'
        x += f'.str.replace("[^-0-9eE{self.decimal}]", "", regex=True)'
        return super().python(x + '.str.replace(",", ".")' * (self.decimal == ","))

    @property
    def _noise(self) -> str:
        return f"[^0-9{self.decimal}]"


@dataclass(frozen=True, kw_only=True)
class Date(Format):
    kind: Kind = "date"
    is_plain: bool = False
    patterns: tuple[str, ...] = ()
    """For `strptime`, besides ISO 8601."""
    has_iso: bool = True
    has_time: bool = False
    has_zone: bool = False

    def value_sql(self, x: str) -> str:
        if not (self.patterns or self.has_time):
            # A plain cast would drop a time of day, and take 01-02-03 for the year 1.
            return (
                f"CASE WHEN {x} LIKE '____-__-__' AND {x} >= '0001' THEN TRY_CAST({x} AS DATE) END"
            )
        text = f"trim({x})"
        moment = (
            f"CAST(TRY_CAST({text} AS TIMESTAMPTZ) AS TIMESTAMP)"
            if self.has_zone
            else f"TRY_CAST({text} AS TIMESTAMP)"
        )
        shape = ISO_DATE + (ISO_ZONE + "?" if self.has_zone else "")
        value = f"CASE WHEN regexp_full_match({text}, {literal(shape)}) THEN {moment} END"
        if self.patterns:
            value = (
                f"COALESCE({value}, {', '.join(self._parse_sql(text, p) for p in self.patterns)})"
            )
        return value

    @staticmethod
    def _parse_sql(text: str, pattern: str) -> str:
        parsed = f"try_strptime({text}, {literal(pattern)})"
        # %Y also takes a year of two digits, as it stands.
        return f"CASE WHEN {parsed} >= TIMESTAMP '1000-01-01' THEN {parsed} END"

    def python(self, x: str) -> str:
        options = ', errors="coerce"' if self.missing or self.patterns else ""
        iso = f'pd.to_datetime({x}, format="ISO8601"{options}{", utc=True" * self.has_zone})'
        iso += ".dt.tz_localize(None)" * self.has_zone
        forms = [
            f"pd.to_datetime({x}.str.strip(), format={quoted(p)}{options})" for p in self.patterns
        ]
        first, *others = [*forms, iso] if self.has_iso else forms
        return first + "".join(f".fillna({other})" for other in others)


ISO_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
ISO_ZONE = r"(?:Z| UTC|[-+]\d\d(?::?\d\d)?)"
