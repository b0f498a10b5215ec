"""What an answer says about the rows that it used and skipped."""

from .computation import Computation
from .errors import nearest
from .figures.groups import finite
from .patterns.pattern import Listing, Plot, Statistic
from .plan import Call, Plan, Term
from .query.aggregation import Aggregation
from .sources.source import Source
from .wording import counted, listed


def row_notes(work: Computation, source: Source) -> list[str]:
    plan = work.plan
    is_plot = isinstance(plan.calls[0].pattern, Plot)
    rows = work.filtered.ungrouped()
    needed = [
        terms
        for terms in dict.fromkeys(
            map(_needed, plan.calls if is_plot else plan.summaries or plan.calls)
        )
        if terms
    ]
    groups = Aggregation(rows)

    def usable(term: Term) -> str:
        return finite(groups.number(term)) if is_plot else f"{groups.column(term)} IS NOT NULL"

    def count_sql(terms: tuple[Term, ...]) -> str:
        # An engine may know a plain count without reading a row.
        if len(terms) == 1 and not is_plot:
            return f"COUNT({groups.column(terms[0])})"
        return f"COUNT(CASE WHEN {' AND '.join(map(usable, terms))} THEN 1 END)"

    counts = groups.select(["COUNT(*)", *map(count_sql, needed)])
    [(total, *used)] = counts.fetch(f"SELECT * FROM {counts.name}", logged=False)
    if not total:
        return [
            "No rows match" if plan.where else "The table has no rows",
            *_near_misses(plan, source),
        ]
    if plan.picking:
        notes = [f"{counted(total, 'row')} picked by the order and the limit, before computing"]
    elif plan.where:
        notes = [f"{counted(total, 'row')} matched the filter"]
    else:
        notes = [f"The table has {counted(total, 'row')}"]
    for terms, count in zip(needed, used, strict=True):
        if skipped := total - count:
            names = listed([term.name for term in terms], "or")
            verb = "was" if skipped == 1 else "were"
            notes.append(
                f"{counted(skipped, 'row')} with no {names} {verb} skipped, and {count:,} used"
            )
    return notes


def _needed(call: Call) -> tuple[Term, ...]:
    """The terms that a row must have to count towards a call."""
    pattern = call.pattern
    tests_for_gaps = call.condition and not call.condition.values
    skips = isinstance(pattern, Plot) or (
        isinstance(pattern, Statistic | Listing) and pattern.skips_missing
    )
    return tuple(dict.fromkeys(call.terms)) if skips and not tests_for_gaps else ()


def _near_misses(plan: Plan, source: Source) -> list[str]:
    """When nothing matches, the likeliest cause is text that is spelt differently in the data."""
    notes = []
    for test in (test for either in plan.where for test in either):
        found = test.term.reference
        if found and test.term.kind == "text" and test.operator.name in ("=", "in"):
            summary = source.summary(found.table, found.column.name)
            for value in test.values if summary.is_complete else ():
                if isinstance(value, str) and value not in summary.values:
                    hint = nearest(value, summary.values)
                    notes.append(f"No {test.term.name} is {value!r}{hint}")
    return notes
