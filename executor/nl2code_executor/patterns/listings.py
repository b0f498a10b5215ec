"""The statistics that list values, and `describe`."""

from ..code import mapping, quoted
from ..pandas_code.frame import Frame
from ..plan import Call
from ..query.fields import Field
from ..query.relation import Relation
from ..query.scope import Scope
from ..query.text import double
from .pattern import ANY, ANY_X, Listing, Slot, X

COUNT = Field("count", "integer")


def _own_values(call: Call) -> list[Field]:
    return [Field.of(term) for term in call.terms]


def _counts(s: Scope) -> Relation:
    """Each combination of the columns' values, then how often it occurs."""
    return s.groups.select(["COUNT(*)"], by=s.columns, where=s.complete)


def _counts_python(f: Frame, name: str) -> str:
    return f"{f.name}.groupby({f.headings}).size().reset_index(name={quoted(name)})"


def _extended(counts: Relation, *added: str) -> Relation:
    """Add columns to the counts of one column. `{group}` in them stands for a group's window."""
    group = f"PARTITION BY {', '.join(counts.keys)}" if counts.keys else ""
    columns = [*counts.keys, "_0", "_1"]
    columns += [f"{sql.replace('{group}', group)} AS _{i}" for i, sql in enumerate(added, 2)]
    return counts.then("counts", f"SELECT {', '.join(columns)} FROM {counts.name}")


def _frequencies(s: Scope) -> Relation:
    return _extended(_counts(s), f"{double('_1')} / {double('SUM(_1) OVER ({group})')}")


def _frequencies_python(f: Frame, names: list[str]) -> list[str]:
    count, share = map(quoted, names[1:])
    return [
        f"counts = {_counts_python(f, names[1])}",
        f"counts[{share}] = counts[{count}] / counts[{count}].sum()",
        f'counts.sort_values({count}, ascending=False, kind="stable")',
    ]


def _mode(s: Scope) -> Relation:
    return _extended(_counts(s), "MAX(_1) OVER ({group})").where("_1 = _2")


def _outliers(s: Scope) -> Relation:
    q1, q3 = map(s.groups.per_group, s.quantiles(0.25, 0.75))
    low, high = f"{q1} - 1.5 * ({q3} - {q1})", f"{q3} + 1.5 * ({q3} - {q1})"
    rows = s.groups.prepared()
    columns = ", ".join([*rows.keys, f"{s.raw} AS _0"])
    return rows.then(
        "result", f"SELECT {columns} FROM {rows.name} WHERE {s.x} < {low} OR {s.x} > {high}"
    )


def _outliers_python(f: Frame, _: list[str]) -> list[str]:
    return [
        f"x = {f.values}",
        "q1, q3 = x.quantile([0.25, 0.75])",
        "x[~x.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))].sort_values().to_frame()",
    ]


def _is_measure(call: Call) -> bool:
    return call.terms[0].kind in ("integer", "number")


def _describe_fields(call: Call) -> list[Field]:
    kind = call.terms[0].kind
    if _is_measure(call):
        quartiles = map(Field, ("25%", "50%", "75%"))
        return [
            COUNT,
            Field("mean"),
            Field("std"),
            Field("min", kind),
            *quartiles,
            Field("max", kind),
        ]
    distinct = Field("unique", "integer")
    if kind == "date":
        return [COUNT, distinct, Field("min", kind), Field("max", kind)]
    return [COUNT, distinct, Field("top", kind), Field("freq", "integer")]


def _describe(s: Scope) -> Relation:
    count, low, high = (f"{function}({s.raw})" for function in ("COUNT", "MIN", "MAX"))
    if _is_measure(s.call):
        std, quartiles = f"SQRT({s.groups.variance(s.x)})", s.quantiles(0.25, 0.5, 0.75)
        return s.groups.select([count, f"AVG({s.x})", std, low, *quartiles, high])
    distinct = f"COUNT(DISTINCT {s.raw})"
    if s.call.terms[0].kind == "date":
        return s.groups.select([count, distinct, low, high])
    repeats = s.groups.window(f"COUNT({s.raw})", s.raw, by_value=True)
    top = f"MIN(CASE WHEN {repeats} = {s.groups.per_group(f'MAX({repeats})')} THEN {s.raw} END)"
    return s.groups.select([count, distinct, top, f"NULLIF(MAX({repeats}), 0)"])


def _describe_python(f: Frame, names: list[str]) -> list[str]:
    if _is_measure(f.call):
        return [f"{f.x}.describe()"]
    is_date = f.call.terms[0].kind == "date"
    last = ["x.min()", "x.max()"] if is_date else ["x.mode().min()", "x.value_counts().max()"]
    return [f"x = {f.x}", one_row(names, "x.count()", "x.nunique()", *last)]


def one_row(names: list[str], *expressions: str) -> str:
    return f"pd.Series({mapping(dict(zip(names, expressions, strict=True)))})"


LISTINGS = [
    Listing(
        "outliers",
        "numeric",
        "outliers of {x}",
        (X,),
        sigma="outlier",
        fields=_own_values,
        compute=_outliers,
        python=_outliers_python,
        order=lambda _: ["_0"],
    ),
    Listing(
        "mode",
        "numeric",
        "mode of {x}",
        (ANY_X,),
        sigma="mode",
        fields=_own_values,
        compute=_mode,
        python=lambda f, _: [f"{f.x}.mode().to_frame()"],
        order=lambda _: ["_0"],
    ),
    Listing(
        "frequency_table",
        "numeric",
        "frequency table of {x}",
        (ANY_X,),
        sigma="frequency_table",
        fields=lambda call: [*_own_values(call), COUNT, Field("share")],
        compute=_frequencies,
        python=_frequencies_python,
        computed=lambda _: 1,
        order=lambda _: ["_1 DESC", "_0"],
    ),
    Listing(
        "contingency_table",
        "numeric",
        "contingency table of {columns}",
        (Slot("columns", ANY, 2, 3),),
        sigma="contingency_table",
        fields=lambda call: [*_own_values(call), COUNT],
        compute=_counts,
        python=lambda f, names: [_counts_python(f, names[-1])],
        computed=lambda call: len(call.terms),
        order=lambda call: [f"_{index}" for index in range(len(call.terms))],
    ),
    Listing(
        "describe",
        "numeric",
        "summary of {x}",
        (ANY_X,),
        compares_values=True,
        fields=_describe_fields,
        compute=_describe,
        python=_describe_python,
    ),
]
