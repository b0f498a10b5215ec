"""Written pairs, as drafts: names that a snippet takes from outside become its buffer."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from nl2code.completion.names import BUILTINS, free_names
from nl2code.completion.rendering import STRING
from nl2code.completion.variables import Variable
from nl2code.completion.vocabulary import KNOWN_IMPORTS
from nl2code.completion.words import split_words
from nl2code_training import conala
from nl2code_training.code.drafts import COPY, Draft, copied

_LONGEST_COMMENT, _LONGEST_SNIPPET = 250, 130
_TOKEN = re.compile(rf"{STRING.pattern}|(?P<bare>(?<![\w.])(?:-?\d+(?:\.\d+)?|\w+))", STRING.flags)
# Stack Overflow's spellings, and the recipes' for the same things.
_HOUSE_STYLE = {
    r"\bdatetime\.(?=(datetime|date|timedelta|timezone)\b)": "",
    r"\bcollections\.(?=[A-Za-z]+\()": "",
    r"\bnumpy\.": "np.",
    r"\bpandas\.": "pd.",
    r"\b(matplotlib\.)?pyplot\.": "plt.",
    r"\bxrange\(": "range(",
    r"\.iter(?=(items|keys|values)\()": ".",
    r"(?<=\w)\(\(([^()]*(?:\([^()]*\)[^()]*)* for [^()]*(?:\([^()]*\)[^()]*)*)\)\)": r"(\1)",
}


def curated_drafts(data: Path) -> list[Draft]:
    drafts = (draft_of(pair.text, pair.code) for pair in conala.curated_pairs(data))
    return [draft for draft in drafts if draft]


def mined_drafts(data: Path) -> list[Draft]:
    """The mined pairs that could be right: one line, that invents no literal and no context."""
    pairs = conala.mined_pairs(data)
    uses = Counter(pair.code for pair in pairs)
    best: dict[int, Draft] = {}
    for pair in pairs:
        draft = draft_of(pair.text, pair.code) if uses[pair.code] <= 3 else None
        if not draft or "\n" in draft.code or "(" not in draft.code or len(draft.variables) > 2:
            continue
        strings = STRING.finditer(COPY.sub("", draft.code))
        if not any(re.search(r"[A-Za-z]{3}", string["body"]) for string in strings):
            best.setdefault(pair.question, draft)
    return list(best.values())


def in_house_style(snippet: str) -> tuple[str, ast.Module] | None:
    """The snippet as a recipe would spell it, unless it is no short piece of Python 3."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = ast.unparse(ast.parse(snippet))
            for theirs, ours in _HOUSE_STYLE.items():
                code = re.sub(theirs, ours, code)
            tree = ast.parse(code)
    except SyntaxError:
        return None
    is_usable = len(code) <= _LONGEST_SNIPPET and "import " not in code and code.isascii()
    return (code, tree) if is_usable else None


def draft_of(comment: str, snippet: str) -> Draft | None:
    if len(comment) > _LONGEST_COMMENT or not (styled := in_house_style(snippet)):
        return None
    code, tree = styled
    marked = _marked_words(comment)
    callees = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    outside = {
        node.id
        for node in free_names(tree)
        if (node.id not in BUILTINS and node.id not in KNOWN_IMPORTS)
        or (node.id in marked and node.id in BUILTINS and id(node) not in callees)
    }
    variables = [Variable(name) for name in sorted(outside)]
    return Draft(comment, mark_copies(comment, code, outside), variables)


def mark_copies(comment: str, code: str, names: Collection[str]) -> str:
    """Mark `names` in the code, and the literals and quoted names that the comment holds."""
    said = {word.copied for word in split_words(comment) if word.role != "mark"}
    marked = _marked_words(comment)

    def mark(token: re.Match[str]) -> str:
        if bare := token["bare"]:
            is_call = token.string.startswith("(", token.end()) or bare in KNOWN_IMPORTS
            return copied(bare) if bare in names or (bare in marked and not is_call) else bare
        body = token["body"]
        text = next((text for text in (body, body.replace("\\\\", "\\")) if text in said), None)
        return token[0].replace(body, copied(text), 1) if text and not token["prefix"] else token[0]

    displays = sorted(text for text in marked if text[:1] in ("[", "{", "(") and text in code)
    if not displays:
        return _TOKEN.sub(mark, code)
    return _TOKEN.sub(mark, code.replace(displays[0], "\0")).replace("\0", copied(displays[0]))


def _marked_words(comment: str) -> set[str]:
    return {word.copied for word in split_words(comment) if word.role not in ("word", "mark")}
