"""A file of text, possibly gzipped, or the unsaved text that stands in for one."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from ..errors import InputError

HEAD_BYTES = 2**18
_SCANNED_BYTES = 2**24
# In order of preference: the library's own ranking takes short UTF-8 files for Windows ones.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class TextFile:
    def __init__(self, path: Path, text: str | None, encoding: str | None) -> None:
        self.path = path
        self.is_gzipped = text is None and path.suffix.lower() == ".gz"
        self._unsaved = None if text is None else text.encode(errors="replace")
        with self.binary() as file:
            head = file.read(HEAD_BYTES + 1)
        self.is_short = len(head) <= HEAD_BYTES
        self._head = (
            head if self.is_short else head[: max(head.rfind(b"\n"), head.rfind(b"\r"), 0)] or head
        )
        self._is_given = bool(encoding) or text is not None
        self.encoding = "utf_8" if text is not None else encoding or _encoding_of(self._head)

    @property
    def head(self) -> str:
        """The first lines, or all of a short file."""
        return self._head.decode(self.encoding, "replace").removeprefix("\ufeff")

    @property
    def is_saved_as_utf_8(self) -> bool:
        return self._unsaved is None and self.encoding == "utf_8"

    @property
    def size(self) -> int:
        return len(self._unsaved) if self._unsaved is not None else self.path.stat().st_size

    @property
    def notes(self) -> list[str]:
        if self.encoding == "cp1252" and not self._is_given:
            return ["The text was read as Windows-1252: if letters look wrong, set --encoding"]
        return [f"The text was read as {self.encoding.upper().replace('_', '-')}"] * (
            self.encoding != "utf_8"
        )

    def offset_of(self, line: int) -> int:
        """Where a line of the head starts, counting from 0."""
        return sum(map(len, self._head.splitlines(keepends=True)[:line]))

    def has_spaced_quotes(self, delimiter: str) -> bool:
        """Whether spaces may stand outside a cell's quotes, which DuckDB reads in its own way."""
        mark = re.escape(delimiter)
        spaced = re.compile(rf'"(?: +["\r\n{mark}]|(?<=[ \r\n{mark}] "))'.encode())
        with self.binary() as file:
            blocks = iter(lambda: file.read(_SCANNED_BYTES) + file.readline(HEAD_BYTES), b"")
            return any(b'"' in block and spaced.search(block) for block in blocks)

    @contextmanager
    def binary(self) -> Iterator[BinaryIO]:
        try:
            if self._unsaved is not None:
                yield io.BytesIO(self._unsaved)
            else:
                with gzip.open(self.path) if self.is_gzipped else self.path.open("rb") as file:
                    yield cast(BinaryIO, file)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(getattr(error, "strerror", None) or str(error)) from None

    @contextmanager
    def lines(self) -> Iterator[TextIO]:
        if self._head.isascii() and self.encoding == "utf_8" and not self._is_given:
            with self.binary() as file:
                self.encoding = _encoding_of(next((x for x in file if not x.isascii()), b""))
        encoding = "utf_8_sig" if self.encoding == "utf_8" else self.encoding
        with self.binary() as file:
            try:
                yield io.TextIOWrapper(file, encoding, newline="")
            except UnicodeError as error:
                raise InputError(
                    f"it isn't all {self.encoding} text ({error}): set --encoding"
                ) from None


def _encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    possible = {name for match in matches for name in match.could_be_from_charset}
    if not (usable := [name for name in _ENCODINGS if name in possible]):
        raise InputError(
            "it isn't UTF-8, UTF-16 or Windows-1252 text: name its encoding with --encoding"
        )
    return usable[0]
