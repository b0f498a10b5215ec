"""Written pairs, as drafts: names that a snippet takes from outside become its buffer."""

import ast
import re
from collections.abc import Collection

from nl2code.completion.names import BUILTINS, free_names
from nl2code.completion.rendering import STRING
from nl2code.completion.variables import Variable
from nl2code.completion.vocabulary import KNOWN_IMPORTS
from nl2code.completion.words import split_words
from nl2code_training.code.drafts import Draft, copied
from nl2code_training.code.house_style import in_house_style

_LONGEST_COMMENT = 250
_BARE = r"(?<![\w.])(?:-?\d+(?:\.\d+)?|\w+)(?!\w|=[^=])"
_TOKEN = re.compile(
    rf"{STRING.pattern}|(?P<bare>{_BARE})|(?<=\.)(?P<attribute>\w+)(?![\w(])", STRING.flags
)
_PLACEHOLDER = re.compile(r"\{[^{}:]*")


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
        or (node.id in marked and id(node) not in callees)
    }
    variables = [Variable(name) for name in sorted(outside)]
    return Draft(comment, mark_copies(comment, code, outside), variables)


def mark_copies(
    comment: str,
    code: str,
    names: Collection[str],
    fields: Collection[str] = (),
    values: Collection[str] = (),
) -> str:
    """Mark `names`, `fields` and `values` in the code, and the literals that the comment holds."""
    said = {word.copied for word in split_words(comment) if word.role != "mark"}
    said |= {*fields, *values}
    marked = _marked_words(comment)

    def mark(token: re.Match[str]) -> str:
        if bare := token["bare"]:
            is_call = token.string.startswith("(", token.end()) or bare in KNOWN_IMPORTS
            return copied(bare) if bare in names or (bare in marked and not is_call) else bare
        if attribute := token["attribute"]:
            return copied(attribute) if attribute in fields else attribute
        body = token["body"]
        if "f" in token["prefix"]:
            return token[0].replace(
                body, _PLACEHOLDER.sub(lambda m: _TOKEN.sub(mark, m[0]), body), 1
            )
        text = next((text for text in (body, body.replace("\\\\", "\\")) if text in said), None)
        return token[0].replace(body, copied(text), 1) if text and not token["prefix"] else token[0]

    displays = sorted(text for text in marked if text[:1] in ("[", "{", "(") and text in code)
    if not displays:
        return _TOKEN.sub(mark, code)
    return _TOKEN.sub(mark, code.replace(displays[0], "\0")).replace("\0", copied(displays[0]))


def _marked_words(comment: str) -> set[str]:
    return {word.copied for word in split_words(comment) if word.role not in ("word", "mark")}
