"""Respell outside code as a recipe would. Two spellings of one thing split the model's belief."""

import ast
import re
import warnings

_LONGEST_SNIPPET = 130
_PARENTHESISED = r"[^()]*(?:\([^()]*\)[^()]*)*"
_VIEW = rf"(?:\w+\.\w+|range|zip)\({_PARENTHESISED}\)"
_RESPELLINGS = {
    r"\bdatetime\.(?=(datetime|date|timedelta|timezone)\b)": "",
    r"\bcollections\.(?=[A-Za-z]+\()": "",
    r"\bnumpy\.": "np.",
    r"\bpandas\.": "pd.",
    r"\b(matplotlib\.)?pyplot\.": "plt.",
    r"\bxrange\(": "range(",
    r"\.iter(?=(items|keys|values)\()": ".",
    rf"(?<=\w)\(\(({_PARENTHESISED} for {_PARENTHESISED})\)\)": r"(\1)",
    # What 2to3 leaves behind.
    rf"( in |(?:sorted|max|min|sum)\()list\(({_VIEW})\)": r"\1\2",
    r"^((?:map|filter|zip)\(.*\))$": r"list(\1)",
}
_ESCAPED_PATTERN = re.compile(r"(\bre\.\w+\()'((?:[^'\\]|\\\\)*\\\\(?:[^'\\]|\\\\)*)'")


def in_house_style(snippet: str) -> tuple[str, ast.Module] | None:
    """None for what is no short piece of Python 3."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = ast.unparse(ast.parse(snippet))
            for theirs, ours in _RESPELLINGS.items():
                code = re.sub(theirs, ours, code)
            code = _ESCAPED_PATTERN.sub(_as_raw_string, code)
            tree = ast.parse(code)
    except SyntaxError:
        return None
    is_usable = len(code) <= _LONGEST_SNIPPET and "import " not in code and code.isascii()
    return (code, tree) if is_usable else None


def _as_raw_string(call: re.Match[str]) -> str:
    body = call[2].replace("\\\\", "\\")
    return f"{call[1]}r'{body}'"
