"""CoNaLa's official files, with a validation split by question."""

import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from nl2code_executor import InputError

HOME_PAGE = "https://conala-corpus.github.io"
_ONE_QUESTION_IN = 10


class Pair(NamedTuple):
    text: str
    code: str
    question: int = 0

    @property
    def is_for_validation(self) -> bool:
        """One question has many pairs, curated and mined, and they all fall on one side."""
        return zlib.crc32(str(self.question).encode()) % _ONE_QUESTION_IN == 0


def curated_pairs(data: Path) -> list[Pair]:
    return list(map(_pair, json.loads(_read(data, "conala-train.json"))))


def mined_pairs(data: Path) -> list[Pair]:
    """Those that the miner was surest of come first."""
    rows = map(json.loads, _read(data, "conala-mined.jsonl").splitlines())
    return list(map(_pair, sorted(rows, key=lambda row: -(row["prob"] or 0))))


def official_test_pairs(data: Path) -> list[Pair]:
    return list(map(_pair, json.loads(_read(data, "conala-test.json"))))


def validation_pairs(data: Path) -> list[Pair]:
    return [pair for pair in curated_pairs(data) if pair.is_for_validation]


def for_training(pairs: list[Pair]) -> list[Pair]:
    return [pair for pair in pairs if not pair.is_for_validation]


def _pair(row: dict[str, Any]) -> Pair:
    return Pair(row.get("rewritten_intent") or row["intent"], row["snippet"], row["question_id"])


def _read(data: Path, name: str) -> bytes:
    file = data / "conala" / name
    if not file.is_file():
        raise InputError(f"{file} is missing: CoNaLa is at {HOME_PAGE}")
    return file.read_bytes()
