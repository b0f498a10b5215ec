"""What speaks for and against a candidate."""

import math
from itertools import pairwise
from typing import NamedTuple

from nl2code.completion.glossary import COPY, Glossary
from nl2code.completion.request import Request
from nl2code.neural.model import Hypothesis
from nl2code.neural.prompt import Segment

# No one word may decide: its lift is held within these.
_LEAST_LIFT, _MOST_LIFT = 0.1, 3


class Evidence(NamedTuple):
    log_prob: float
    length: float
    explained: float
    """The summed log lift of the words that the code makes likelier than usual."""
    unexplained: float
    """The same, of those that it makes less likely."""
    unknown_words: float
    copied_words: float
    ignored_literals: float
    ignored_variables: float
    ignored_fields: float
    ignored_names: float
    """Words such as `n_words`, which can only be meant for the code."""
    copied_prose: float
    """Unquoted words that are copied, and that the buffer doesn't know."""
    unknown_keys: float
    """Those of them that are read as a key or an attribute, where the buffer shows others."""
    guessed_variables: float
    """Variables that are used though the comment doesn't name them, where there is a choice."""
    guessed_fields: float


def weigh(hypothesis: Hypothesis, request: Request, glossary: Glossary) -> Evidence:
    pointed = {action for action in hypothesis.actions if isinstance(action, int)}
    code = "".join(COPY if isinstance(action, int) else action for action in hypothesis.actions)
    read = zip(request.words, request.prompt, strict=False)
    left = [(word, segment) for word, segment in read if pointed.isdisjoint(segment.units)]
    lifts = glossary.lifts((word.shown for word, _ in left), code)
    logs = [math.log(min(lift + _LEAST_LIFT, _MOST_LIFT)) for lift in lifts if lift is not None]
    literals = {word.copied for word, _ in left if word.role not in ("word", "mark")}
    prose = pointed - {u for s in request.prompt if not _is_prose(s) for u in s.units}
    return Evidence(
        log_prob=hypothesis.log_prob,
        length=len(hypothesis.actions),
        explained=sum(log for log in logs if log > 0),
        unexplained=sum(log for log in logs if log < 0),
        unknown_words=lifts.count(None),
        copied_words=len(request.words) - len(left),
        ignored_literals=sum(text not in code for text in literals),
        ignored_variables=len({segment.units for _, segment in left if "variable" in segment.tags}),
        ignored_fields=len({segment.units for _, segment in left if "field" in segment.tags}),
        ignored_names=sum("_" in word.shown and _is_prose(segment) for word, segment in left),
        copied_prose=len(prose),
        unknown_keys=_keys_among(prose, hypothesis) * bool(_listed(request, "field")),
        guessed_variables=_guessed(pointed, _listed(request, "variable")),
        guessed_fields=_guessed(pointed, _listed(request, "field")),
    )


def _is_prose(segment: Segment) -> bool:
    return set(segment.tags) <= {"word", "capital"}


def _listed(request: Request, what: str) -> list[Segment]:
    return [segment for segment in request.prompt if segment.tags[:2] == ("listed", what)]


def _guessed(pointed: set[int], listed: list[Segment]) -> float:
    unnamed = (s for s in listed if s.units[0] in pointed and "named" not in s.tags)
    return sum(0.5 if "alluded" in s.tags else 1 for s in unnamed) if len(listed) > 1 else 0


def _keys_among(units: set[int], hypothesis: Hypothesis) -> int:
    return sum(
        action in units and str(before).endswith(("['", ".get('", "."))
        for before, action in pairwise(hypothesis.actions)
    )
