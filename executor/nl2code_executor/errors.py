"""The two ways in which a request ends without an answer."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input or a failed source. The message is one line that names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.split()))


class Cancelled(Exception):
    """The caller cancelled the work."""


def first_line(error: object) -> str:
    """A library's message, without the advice and the trace that follow it."""
    return next(iter(str(error).strip().splitlines()), "no reason given")[:300]


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    return InputError(f"unknown {what} {name!r:.200}{nearest(str(name), known)}")


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that doesn't exist: the nearest ones that do."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name[:200].casefold(), by_folded, cutoff=0)
    return "; nearest: " + ", ".join(repr(by_folded[found]) for found in close) if close else ""
