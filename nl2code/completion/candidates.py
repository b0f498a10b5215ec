"""Check what the model wrote against the buffer and the comment."""

import ast
import re
import warnings
from dataclasses import dataclass

from nl2code.completion.adapting import adapt, library_paths
from nl2code.completion.attributes import attributes_exist
from nl2code.completion.buffer import Buffer
from nl2code.completion.hazards import is_unasked_hazard
from nl2code.completion.inference import Scope
from nl2code.completion.keys import keys_exist
from nl2code.completion.names import BUILTINS, bound_names, free_names
from nl2code.completion.rendering import Unwritable, render
from nl2code.completion.request import Request
from nl2code.completion.scope import ScopeReader
from nl2code.completion.statements import parse_quietly
from nl2code.completion.vocabulary import KNOWN_IMPORTS
from nl2code.neural.model import Hypothesis

UNKNOWN_SYMBOL = "<unk>"  # SentencePiece's, for a character that the model can't write


@dataclass(frozen=True)
class Candidate:
    code: str
    imports: tuple[str, ...]
    essence: str
    """The same for two candidates that differ only in spelling, or in the names they make up."""


def vet(
    hypothesis: Hypothesis, request: Request, buffer: Buffer, scope: ScopeReader
) -> Candidate | None:
    """The hypothesis as code for this buffer, unless it can't be right."""
    texts = list(request.units)
    pointed = {texts[action] for action in hypothesis.actions if isinstance(action, int)}
    # With a variable called `date`, a pointer means the variable, and the spelt word the class.
    types = {n: type_ for n, type_ in scope.types.items() if n in pointed or n not in KNOWN_IMPORTS}
    try:
        code = render(hypothesis.actions, request)
        tree = parse_quietly(code)
        paths = library_paths(tree, types.keys())
        code, imports = adapt(code, paths, scope, buffer)
    except (Unwritable, SyntaxError):
        return None

    def is_users(attribute: str) -> bool:
        return attribute in request.units or bool(
            re.search(rf"(\.|def ){attribute}\b", buffer.text)
        )

    # With no buffer to go by, the names in the comment are taken on trust.
    trusted = set() if buffer.text.strip() else {text.partition(".")[0] for text in pointed}
    is_sound = (
        tree.body
        and UNKNOWN_SYMBOL not in hypothesis.actions
        and _names_exist(tree, types, {*scope.imports, *trusted})
        and attributes_exist(tree, paths, types, is_users)
        and keys_exist(tree, types)
        and _fits_place(tree, scope)
        and not any(map(_is_idle, ast.walk(tree)))
        and not is_unasked_hazard(tree, request.comment)
    )
    return Candidate(code, imports, _essence(tree, pointed)) if is_sound else None


def _names_exist(tree: ast.AST, types: Scope, others: set[str]) -> bool:
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for name in free_names(tree):
        if name.id in types:
            # After `sum = 0`, the built-in is gone.
            if name in called and types[name.id].kind not in ("function", "unknown"):
                return False
        elif not any(name.id in names for names in (BUILTINS, KNOWN_IMPORTS, others)):
            return False
    return True


def _fits_place(tree: ast.Module, scope: ScopeReader) -> bool:
    """`return` needs a function round it, `break` a loop, and a compiler's warning is a bug."""
    source = ast.unparse(tree).replace("\n", "\n  ")
    frame = "async def f():\n" if scope.in_function else "if True:\n"
    loop = " for _ in ():\n  " if scope.in_loop else " if True:\n  "
    try:
        with warnings.catch_warnings(action="error"):  # such as `x is 3`
            compile(frame + loop + source, "<candidate>", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def _is_idle(node: ast.AST) -> bool:
    """`x - x` and `x / 1` are what the model writes for an operand that it can't find."""
    match node:
        case ast.BinOp(op=ast.Div(), right=ast.Constant(value=int(divisor))):
            return divisor == 1
        case (
            ast.BinOp(left=ast.Name(id=left), op=ast.Sub() | ast.Div(), right=ast.Name(id=right))
            | ast.Compare(
                left=ast.Name(id=left), ops=[ast.Lt() | ast.Gt()], comparators=[ast.Name(id=right)]
            )
        ):
            return left == right
    return False


def _essence(tree: ast.Module, pointed: set[str]) -> str:
    stored = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.arg))
    invented = set().union(*map(bound_names, stored)) - pointed
    dump = ast.dump(tree).replace("GeneratorExp", "ListComp")
    for name in invented:
        dump = dump.replace(f"id={name!r}", "id").replace(f"arg={name!r}", "arg")
    return dump
