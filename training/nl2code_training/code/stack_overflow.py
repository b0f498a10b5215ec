"""The CoNaLa pairs that a user would accept: current Python, which invents nothing.

The mined pairs are left out. Their texts are titles, which rarely determine their code.
"""

import ast
import re
from collections.abc import Set
from pathlib import Path

from nl2code.completion.names import bound_names
from nl2code_training import conala
from nl2code_training.code.drafts import COPY, Draft, plain
from nl2code_training.code.pairs import draft_of
from nl2code_training.code.recipes import names_in

_PYTHON_2 = re.compile(r"code\(.(hex|base64|string.escape)|string\.(lower|upper)case|\bcmp=|\.ix\[")
_PRINTED = re.compile(r"print\(((?:[^,()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*)\)")
_ASSIGNED = re.compile(r"(\w+) = (.*)")


def curated_drafts(data: Path, known: Set[str]) -> list[Draft]:
    """`known` holds the names that the recipes' code uses."""
    drafts = (_draft(pair, known) for pair in conala.curated_pairs(data))
    return [draft for draft in drafts if draft]


def _draft(pair: conala.Pair, known: Set[str]) -> Draft | None:
    said, code = names_in(pair.text.lower()) | names_in(pair.text), pair.code.strip()
    if (printed := _PRINTED.fullmatch(code)) and said.isdisjoint(("print", "printing", "display")):
        code = printed[1]
    if (assigned := _ASSIGNED.fullmatch(code)) and assigned[1] not in said:
        code = assigned[2]
    if not code or _PYTHON_2.search(code) or not (draft := draft_of(pair.text, code)):
        return None
    own = set().union(*map(bound_names, ast.walk(ast.parse(plain(draft.code)))))
    return None if names_in(COPY.sub(" ", draft.code)) - own - said - known else draft
