"""Plain English to Python, and to answers about tables, offline."""

import argparse
import atexit
import dataclasses
import gc
import json
import os
import sys
import tokenize
from pathlib import Path
from typing import Any, NoReturn

from nl2code_executor import InputError, ReadOptions, Task, approve_connection, to_text

ANSWERED, UNSURE, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see --help)\n")


def main() -> NoReturn:
    # A command is short, and makes many objects but little garbage. Nor is there a matrix large
    # enough for the threads that NumPy would start, and leave spinning.
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = _run(build_parser().parse_args())
    # Unloading every module one by one would add a quarter to a short command.
    atexit._run_exitfuncs()
    os._exit(status)


def _run(arguments: argparse.Namespace) -> int:
    sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # `| head` has seen enough.
        return ANSWERED
    except InputError as error:
        print(f"nl2code: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="nl2code", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    complete = commands.add_parser("complete", help="write the code for an intent")
    complete.add_argument("intent", metavar="INTENT")
    complete.add_argument("--context", type=Path, metavar="FILE.py", help="the code above it")
    complete.set_defaults(run=_complete)

    ask = commands.add_parser("ask", help="answer a question about a table, or profile it")
    ask.add_argument("source", metavar="SOURCE", help="a file, a database URL or a connection")
    ask.add_argument("question", metavar="QUESTION", nargs="?")
    ask.add_argument("--label", metavar="JSON", help="run this label instead of a question")
    ask.add_argument("--table", metavar="T", help="the table, where the source has several")
    ask.add_argument("--out", type=Path, metavar="DIR", help="the folder for figures")
    ask.add_argument("--max-rows", type=_positive, default=1000, metavar="N", help="of each table")
    _add_reading_options(ask)
    ask.set_defaults(run=_ask)

    doctor = commands.add_parser("doctor", help="show versions, models and the provider in use")
    doctor.set_defaults(run=_doctor)

    approve = commands.add_parser("approve", help="let this project's connection be used")
    approve.add_argument("name", metavar="NAME")
    approve.set_defaults(run=_approve)

    for command in (complete, ask):
        command.add_argument("--json", action="store_true", help="print JSON")
    for command in (complete, ask, doctor):
        command.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    return parser


def _add_reading_options(ask: argparse.ArgumentParser) -> None:
    group = ask.add_argument_group("how to read a file (worked out unless given)")
    group.add_argument("--day-first", action="store_const", const=True, help="01/02 is 1 February")
    group.add_argument("--month-first", action="store_const", const=False, dest="day_first")
    group.add_argument("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--delimiter", metavar="C", type=lambda text: text.replace(r"\t", "\t"))
    group.add_argument("--encoding", metavar="NAME")
    group.add_argument("--header-row", type=int, metavar="N", help="from 1; 0 for no header")
    group.add_argument("--missing", action="append", metavar="TEXT", help="a missing value's mark")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _complete(arguments: argparse.Namespace) -> int:
    from nl2code.completion.suggest import complete

    file: Path | None = arguments.context
    folders = [file.parent, Path()] if file else [Path()]
    context = _read_python(file) if file else ""
    suggestions = complete(arguments.intent, context, folders=folders, device=arguments.device)
    is_sure = any(suggestion.sure for suggestion in suggestions)
    if arguments.json:
        listed = [dataclasses.asdict(suggestion) for suggestion in suggestions]
        print(json.dumps({"status": "answered" if is_sure else "unclear", "suggestions": listed}))
    elif suggestions:
        print(*suggestions[0].imports, suggestions[0].code, sep="\n")
    if not is_sure:
        doubt = "unsure: this is only a best guess" if suggestions else "no code found for that"
        print(f"nl2code: {doubt}", file=sys.stderr)
    return ANSWERED if is_sure else UNSURE


def _read_python(file: Path) -> str:
    try:
        with tokenize.open(file) as source:
            return source.read()
    except OSError as error:
        raise InputError(f"can't read {file}: {error.strerror}") from None
    except (SyntaxError, UnicodeError):
        raise InputError(f"can't read {file}: it isn't UTF-8, nor names its encoding") from None


def _ask(arguments: argparse.Namespace) -> int:
    from nl2code.questions.asking import ask

    given: dict[str, Any] = vars(arguments) | {"missing": tuple(arguments.missing or ())}
    options = ReadOptions(
        **{field.name: given[field.name] for field in dataclasses.fields(ReadOptions)}
    )
    task = Task(_show_progress if sys.stderr.isatty() else None)
    answer = ask(
        arguments.source,
        arguments.question,
        label=arguments.label,
        table=arguments.table,
        out=arguments.out,
        max_rows=arguments.max_rows,
        options=options,
        device=arguments.device,
        task=task,
    )
    if sys.stderr.isatty():
        _show_progress("", None)
    if arguments.json:
        print(json.dumps(answer.to_json(), allow_nan=False))
    else:
        print(to_text(answer, max_rows=arguments.max_rows, code=True), end="")
    return ANSWERED if answer.status == "answered" else UNSURE


def _show_progress(message: str, fraction: float | None) -> None:
    share = "" if fraction is None else f" {fraction:.0%}"
    print(f"{message}{share}".ljust(60), end="\r", file=sys.stderr, flush=True)


def _doctor(arguments: argparse.Namespace) -> int:
    from nl2code.doctor import examine

    findings = list(examine(arguments.device))
    for finding in findings:
        print(f"{finding.subject:<17}{finding.detail}")
    if faults := [finding.detail for finding in findings if finding.is_fault]:
        raise InputError(faults[0])
    return ANSWERED


def _approve(arguments: argparse.Namespace) -> int:
    print(f"Approved {arguments.name}: {approve_connection(arguments.name).shown_url}")
    return ANSWERED
