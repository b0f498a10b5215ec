"""The statistics that give one value."""

from ..pandas_code.frame import Frame, condition_code
from ..query.scope import Scope
from ..query.text import double
from ..schema import Kind
from .pattern import ANY_X, Parameter, Slot, Statistic, X

WEIGHT = Slot("weight")
_TOO_FEW = "there are fewer than two values"
_BAD_WEIGHTS = "the weights are negative or add up to zero"
# Sums of fractional weights reach exactly half only to within rounding.
_HALF_MARGIN = 1e-12


def _whole_if_whole(kind: Kind) -> Kind:
    return "number" if kind == "number" else "integer"


def _count(_: Kind) -> Kind:
    return "integer"


def _exact(s: Scope, sql: str) -> str:
    """Whole numbers stay whole, and can't overflow."""
    return sql if s.call.terms[0].kind == "number" else f"CAST({sql} AS HUGEINT)"


def _weighted_mean(s: Scope) -> str:
    x, weight = s.paired
    return f"CASE WHEN MIN({weight}) >= 0 THEN SUM({x} * {weight}) / NULLIF(SUM({weight}), 0) END"


def _weighted_mean_python(f: Frame) -> str:
    return f"({f.x} * {f.y}).sum() / {f.y}[{f.x}.notna()].sum()"


def _weighted_median(s: Scope) -> str:
    x, weight = s.paired
    half, so_far = s.groups.per_group(f"SUM({weight}) / 2"), s.groups.window(f"SUM({weight})", x)
    reaches = f"MIN(CASE WHEN {so_far} >= {half} * (1 - {_HALF_MARGIN}) THEN {x} END)"
    passes = f"MIN(CASE WHEN {so_far} > {half} * (1 + {_HALF_MARGIN}) THEN {x} END)"
    return f"CASE WHEN MIN({weight}) >= 0 THEN ({reaches} + {passes}) / 2 END"


def _weighted_median_python(f: Frame) -> str:
    shares = f"{f.name}.groupby({f.heading(0)})[{f.heading(1)}].sum().cumsum()"
    reached = "pd.Series([w.index[w >= 0.5].min(), w.index[w > 0.5].min()]).mean()"
    return f"{shares}.pipe(lambda w: (w / w.max()).round(12)).pipe(lambda w: {reached})"


def _median_abs_deviation(s: Scope) -> str:
    return s.groups.quantile(f"ABS({s.x} - {s.groups.per_group(s.quantile(0.5))})", 0.5)


def _share(s: Scope) -> str:
    assert s.call.condition
    meets = f"CASE WHEN {s.condition} THEN 1 ELSE 0 END"
    counts_all = not s.call.condition.values
    return f"AVG({double(meets if counts_all else f'CASE WHEN {s.complete} THEN {meets} END')})"


def _share_python(f: Frame) -> str:
    assert f.call.condition
    mask = f"({condition_code(f.call.condition, f.name, f.whole)})"
    return f"{mask}[{f.x}.notna()].mean()" if f.call.condition.values else f"{mask}.mean()"


STATISTICS = [
    Statistic(
        "mean",
        "numeric",
        "mean of {x}",
        (X,),
        sigma="mean",
        heading="mean {x}",
        sql=lambda s: f"AVG({s.x})",
        python=lambda f: f"{f.x}.mean()",
    ),
    Statistic(
        "median",
        "numeric",
        "median of {x}",
        (X,),
        sigma="median",
        heading="median {x}",
        sql=lambda s: s.quantile(0.5),
        python=lambda f: f"{f.x}.median()",
    ),
    Statistic(
        "range",
        "numeric",
        "range of {x}",
        (X,),
        sigma="range",
        kind=_whole_if_whole,
        sql=lambda s: f"{_exact(s, f'MAX({s.raw})')} - MIN({s.raw})",
        python=lambda f: f"{f.x}.max() - {f.x}.min()",
    ),
    Statistic(
        "iqr",
        "numeric",
        "interquartile range of {x}",
        (X,),
        sigma="iqr",
        sql=lambda s: " - ".join(s.quantiles(0.75, 0.25)),
        python=lambda f: f"{f.x}.quantile(0.75) - {f.x}.quantile(0.25)",
    ),
    Statistic(
        "weighted_mean",
        "numeric",
        "mean of {x} weighted by {weight}",
        (X, WEIGHT),
        sigma="w_mean",
        sql=_weighted_mean,
        python=_weighted_mean_python,
        groupwise=False,
        undefined=_BAD_WEIGHTS,
    ),
    Statistic(
        "weighted_median",
        "numeric",
        "median of {x} weighted by {weight}",
        (X, WEIGHT),
        sigma="w_median",
        sql=_weighted_median,
        python=_weighted_median_python,
        groupwise=False,
        undefined=_BAD_WEIGHTS,
    ),
    Statistic(
        "trimmed_mean",
        "numeric",
        "{share:percent} trimmed mean of {x}",
        (X,),
        (Parameter("share", bounds=(0, 0.499), default=0.1),),
        sigma="t_mean",
        sql=lambda s: s.groups.trimmed_mean(s.x, s.call.options["share"]),
        python=lambda f: f"stats.trim_mean({f.values}, {f.call.options['share']})",
        groupwise=False,
    ),
    Statistic(
        "mean_abs_deviation",
        "numeric",
        "mean absolute deviation of {x}",
        (X,),
        sigma="mean_ad",
        sql=lambda s: f"AVG(ABS({s.groups.centred(s.x)}))",
        python=lambda f: f"({f.x} - {f.x}.mean()).abs().mean()",
        groupwise=False,
    ),
    Statistic(
        "median_abs_deviation",
        "numeric",
        "median absolute deviation of {x}",
        (X,),
        sigma="median_ad",
        sql=_median_abs_deviation,
        python=lambda f: f"({f.x} - {f.x}.median()).abs().median()",
        groupwise=False,
    ),
    Statistic(
        "std",
        "numeric",
        "standard deviation of {x}",
        (X,),
        sigma="std",
        sql=lambda s: f"SQRT({s.groups.variance(s.x)})",
        python=lambda f: f"{f.x}.std()",
        undefined=_TOO_FEW,
    ),
    Statistic(
        "variance",
        "numeric",
        "variance of {x}",
        (X,),
        sigma="var",
        sql=lambda s: s.groups.variance(s.x),
        python=lambda f: f"{f.x}.var()",
        undefined=_TOO_FEW,
    ),
    Statistic(
        "standard_error",
        "numeric",
        "standard error of {x}",
        (X,),
        sigma="standard_error",
        sql=lambda s: f"SQRT({s.groups.variance(s.x)} / NULLIF(COUNT({s.x}), 0))",
        python=lambda f: f"{f.x}.sem()",
        undefined=_TOO_FEW,
    ),
    Statistic(
        "percentile",
        "numeric",
        "{percent:ordinal} percentile of {x}",
        (X,),
        (Parameter("percent", bounds=(0, 100), required=True),),
        sigma="percentile",
        sql=lambda s: s.quantile(round(s.call.options["percent"] / 100, 15)),
        python=lambda f: f"{f.x}.quantile({round(f.call.options['percent'] / 100, 15)})",
    ),
    Statistic(
        "skewness",
        "numeric",
        "skewness of {x}",
        (X,),
        sql=lambda s: s.groups.skewness(s.x),
        python=lambda f: f"{f.x}.skew()",
        undefined="there are fewer than three values, or they are all equal",
    ),
    Statistic(
        "kurtosis",
        "numeric",
        "kurtosis of {x}",
        (X,),
        sql=lambda s: s.groups.kurtosis(s.x),
        python=lambda f: f"{f.x}.kurt()",
        undefined="there are fewer than four values, or they are all equal",
    ),
    *(
        Statistic(
            name,
            "numeric",
            f"{name}imum of {{x}}",
            (ANY_X,),
            compares_values=True,
            heading=f"{name} {{x}}",
            kind=lambda kind: kind,
            sql=lambda s: f"{s.call.pattern.name.upper()}({s.raw})",
            python=lambda f: f"{f.x}.{f.call.pattern.name}()",
        )
        for name in ("min", "max")
    ),
    Statistic(
        "sum",
        "numeric",
        "sum of {x}",
        (X,),
        kind=_whole_if_whole,
        sql=lambda s: f"COALESCE(SUM({_exact(s, s.raw)}), 0)",
        python=lambda f: f"{f.x}.sum()",
    ),
    Statistic(
        "size",
        "numeric",
        "number of rows",
        sigma="size",
        heading="rows",
        kind=_count,
        sql=lambda _: "COUNT(*)",
        python=lambda f: f"{f.name}.size()" if f.is_grouped else f"len({f.name})",
    ),
    Statistic(
        "count",
        "numeric",
        "count of {x}",
        (ANY_X,),
        kind=_count,
        sql=lambda s: f"COUNT({s.raw})",
        python=lambda f: f"{f.x}.count()",
    ),
    Statistic(
        "distinct_count",
        "numeric",
        "number of distinct values of {x}",
        (ANY_X,),
        heading="distinct {x}",
        kind=_count,
        sql=lambda s: f"COUNT(DISTINCT {s.raw})",
        python=lambda f: f"{f.x}.nunique()",
    ),
    Statistic(
        "missing_count",
        "numeric",
        "number of missing values of {x}",
        (ANY_X,),
        heading="missing {x}",
        kind=_count,
        sql=lambda s: f"COUNT(*) - COUNT({s.raw})",
        python=lambda f: f"{f.x}.isna().sum()",
        groupwise=False,
        skips_missing=False,
    ),
    Statistic(
        "share",
        "numeric",
        "share of rows where {condition}",
        (ANY_X,),
        takes_condition=True,
        heading="share where {condition}",
        sql=_share,
        python=_share_python,
        groupwise=False,
    ),
]
