"""Answer a question about a table. The library, the command line and the server all come here."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nl2code_executor import (
    Alternative,
    Answer,
    InputError,
    Label,
    ReadOptions,
    Source,
    Task,
    execute,
    open_source,
    profile,
    reading,
    validate,
)

if TYPE_CHECKING:
    from nl2code.neural.device import Device

    from .parser import Parse

MOST_CHARACTERS = 1000


def ask(
    source: Any,
    question: str | None = None,
    *,
    label: Label | dict[str, Any] | str | None = None,
    table: str | None = None,
    previous: Label | None = None,
    out: Path | str | None = None,
    max_rows: int = 1000,
    options: ReadOptions | None = None,
    device: "Device" = "auto",
    task: Task | None = None,
) -> Answer:
    """Answer the question, or run the label. With neither, profile the table.

    `source` is a data file, a database's file or URL, a connection's name, a DataFrame or an open
    Source, and `options` say how to read a file. `previous` is the last answer's label, which a
    follow-up such as "now by island" amends. Raises InputError for bad input or a failed source.
    """
    if question is not None and label is not None:
        raise InputError("give a question or a label, and not both")
    if question is not None:
        _check(question)
    if not isinstance(source, Source):
        with _loading_parser(device) if question else nullcontext():
            source = open_source(source, options=options, task=task)
    out = None if out is None else Path(out)
    if label is not None:
        label = label if isinstance(label, Label) else Label.from_json(label)
        label = Label(label.main_kind, label.table or table or "", label.steps)
        return execute(source, label, out=out, task=task, max_rows=max_rows)
    if question is None:
        return profile(source, table, out=out, task=task)

    parsed = parse(source, question, table=table, previous=previous, device=device, task=task)
    if parsed.profile_of:
        return profile(source, parsed.profile_of, out=out, task=task)
    if parsed.is_sure and parsed.label:
        answer = execute(source, parsed.label, out=out, task=task, max_rows=max_rows)
    else:
        answer = Answer("unclear", reading(parsed.label) if parsed.label else "", parsed.label)
    answer.notes[:0] = parsed.notes
    answer.alternatives = [Alternative(reading(other), other) for other in parsed.alternatives]
    return answer


def parse(
    source: Source,
    question: str,
    *,
    table: str | None = None,
    previous: Label | None = None,
    device: "Device" = "auto",
    task: Task | None = None,
) -> "Parse":
    """Read the question as a label for the source, without running it."""
    # A label or a profile needs no model, and so needn't wait for ONNX Runtime.
    from nl2code.neural.model import load_model

    from .parser import parser_for
    from .sources import read_catalog

    _check(question)
    question = unicodedata.normalize("NFC", question)
    if table or not source.schema.tables:
        table = source.schema.table(table).name
    previous = _still_valid(previous, source, table)
    parser = parser_for(load_model("labels", device))
    favoured = previous.table if previous else None
    catalog = read_catalog(
        source, question, parser.lexicon, table=table, favoured=favoured, task=task
    )
    return parser.parse(question, catalog, table=table, previous=previous)


@contextmanager
def _loading_parser(device: "Device") -> Iterator[None]:
    """Load the model on another core meanwhile. If that fails, `parse` meets the same fault."""
    from concurrent.futures import ThreadPoolExecutor

    from nl2code.neural.model import load_model

    with ThreadPoolExecutor(1) as other:
        other.submit(load_model, "labels", device)
        yield
        import_module(".parser", __package__)


def _check(question: str) -> None:
    if not question.strip():
        raise InputError("the question is empty")
    if len(question) > MOST_CHARACTERS:
        raise InputError(f"the question is longer than {MOST_CHARACTERS:,} characters")


def _still_valid(previous: Label | None, source: Source, table: str | None) -> Label | None:
    """Since the last answer the source may have changed, or the user turned to another table."""
    try:
        previous = previous and validate(previous, source.schema)
    except InputError:
        return None
    return previous if previous and table in (None, previous.table) else None
