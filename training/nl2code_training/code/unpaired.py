"""Code that has no comment: CoNaLa's mined snippets, and statements of installed packages."""

import ast
import re
import sysconfig
from collections.abc import Iterator, Set
from importlib.util import find_spec
from pathlib import Path

from nl2code_training import conala
from nl2code_training.code.drafts import COPY, Draft
from nl2code_training.code.house_style import in_house_style
from nl2code_training.code.pairs import draft_of
from nl2code_training.code.recipes import names_in

# Their licences are BSD, Apache-2.0 or the PSF's, as the standard library's is.
PACKAGES = ("matplotlib", "numpy", "pandas", "requests", "scipy", "seaborn", "sklearn", "torch")

_VALUE = re.compile(r"^ *(?:[\w.]+ = |return )?(\S.{10,80}[)\]}])$", re.MULTILINE)
_CALLED_OR_ATTRIBUTE = re.compile(r"(?<=\.)[^\W\d]\w*|\w+(?=\()")
_SKIPPED_FOLDERS = frozenset({"site-packages", "test", "tests", "testing"})
_MOST_COPIES = _MOST_CONSTANTS = 3


def unpaired_drafts(data: Path | None, known: Set[str]) -> list[Draft]:
    """Only what combines names `known` from the recipes: the rest can't be described."""
    mined = [pair.code for pair in conala.mined_pairs(data)] if data else []
    drafts = (unpaired_draft(text, known) for text in dict.fromkeys([*mined, *_statements()]))
    return [draft for draft in drafts if draft]


def _statements() -> Iterator[str]:
    library = Path(sysconfig.get_path("stdlib"))
    packages = [Path(spec.origin or "").parent for spec in map(find_spec, PACKAGES) if spec]
    for root in (library, *packages):
        for file in sorted(root.rglob("*.py")):
            if _SKIPPED_FOLDERS.isdisjoint(file.relative_to(root).parts):
                yield from _VALUE.findall(file.read_text(encoding="utf-8", errors="replace"))


def _combines(snippet: str, known: Set[str]) -> bool:
    used = _CALLED_OR_ATTRIBUTE.findall(snippet)
    return len(used) + snippet.count(" for ") >= 2 and all(name in known for name in used)


def unpaired_draft(snippet: str, known: Set[str]) -> Draft | None:
    """Its words and larger numbers are to be copied, as those of recipes are."""
    snippet = snippet.replace("self.", "")
    if "\n" in snippet or not (_combines(snippet, known) and (styled := in_house_style(snippet))):
        return None
    values = [node.value for node in ast.walk(styled[1]) if isinstance(node, ast.Constant)]
    if len(values) > _MOST_CONSTANTS:
        return None
    said = [repr(value) for value in values if re.search(r"'.*\w\w.*'|^[3-9]|^\d\d", repr(value))]
    draft = draft_of(" ".join(said), snippet)
    if not draft or not 0 < len(set(COPY.findall(draft.code))) <= _MOST_COPIES:
        return None
    is_known = names_in(COPY.sub(" ", draft.code)) <= known
    calls_a_variable = re.search(rf"{COPY.pattern[-1]}\(", draft.code)
    return draft._replace(comment="") if is_known and not calls_a_variable else None
