"""A user's own comments, each with the statement below it. The code is parsed, and never run."""

import ast
import os
import tokenize
from collections.abc import Iterator
from pathlib import Path

from nl2code.completion.buffer import Buffer
from nl2code.completion.comments import comment_above, could_be_request
from nl2code.completion.request import stems
from nl2code.completion.statements import parse_quietly
from nl2code_executor import InputError
from nl2code_training.code.drafts import Draft
from nl2code_training.code.pairs import draft_of

_NOT_THEIRS = ("site-packages", "node_modules")
_SHORTEST_SHARED_STEM = 3


def repository_drafts(folder: Path) -> list[Draft]:
    drafts = []
    for file in _python_files(folder):
        try:
            with tokenize.open(file) as opened:
                drafts += _drafts(opened.read())
        except (SyntaxError, OSError, ValueError, RecursionError) as error:
            print(f"Skipped {file}: {error}")
    if not drafts:
        raise InputError(f"{folder} has no Python statement with a comment that describes it")
    return drafts


def _python_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_THEIRS)
        yield from (Path(parent, name) for name in sorted(files) if name.endswith(".py"))


def _drafts(text: str) -> list[Draft]:
    lines = text.split("\n")
    statements = (node for node in ast.walk(parse_quietly(text)) if isinstance(node, ast.stmt))
    drafts = []
    for statement in statements:
        comment, code = comment_above(lines, statement.lineno - 1), ast.unparse(statement)
        if comment and _describes(comment, code) and (draft := draft_of(comment, code)):
            variables = Buffer(text, statement.lineno - 1).scope(comment).variables
            drafts.append(draft._replace(variables=list(variables)))
    return drafts


def _describes(comment: str, code: str) -> bool:
    """Most comments say why. One that says what shares a word with its code."""
    shared = set(stems(comment)) & set(stems(code))
    return could_be_request(comment) and any(len(s) >= _SHORTEST_SHARED_STEM for s in shared)
