"""Write a training run as a model folder."""

import shutil
import tempfile
from pathlib import Path

import onnx

from nl2code.completion import glossary
from nl2code.neural.manifest import DECODER, ENCODER, TOKENIZER, Manifest, checksum
from nl2code.neural.model import Model
from nl2code.questions import lexicon
from nl2code_executor import InputError
from nl2code_export.graphs import trace
from nl2code_export.parity import mean_difference
from nl2code_export.quantise import quantise
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.code.symbols import SYMBOLS

_TOLERANCE = {8: 0.05, 32: 1e-4}


def export(run: Path, folder: Path, bits: int = 8) -> float:
    """Returns the difference from torch. `folder` is touched only if that is small."""
    checkpoint = Checkpoint.load(run)
    with tempfile.TemporaryDirectory() as scratch:
        staging = Path(scratch)
        for name, graph in zip((ENCODER, DECODER), trace(checkpoint.network), strict=True):
            if bits == 8:
                quantise(graph)
            onnx.save(graph, staging / name)
        for name in (TOKENIZER, SYMBOLS, glossary.FILE_NAME, lexicon.FILE_NAME):
            if (run / name).exists():  # Each model has some of them.
                shutil.copyfile(run / name, staging / name)
        checksums = {file.name: checksum(file) for file in sorted(staging.iterdir())}
        Manifest(checkpoint.tags, checkpoint.symbols, checksums).write(staging)

        difference = mean_difference(checkpoint, Model(staging, "cpu"))
        if not difference <= _TOLERANCE[bits]:
            raise InputError(
                f"the export differs from torch by {difference:.2g}, so it wasn't kept"
            )
        folder.mkdir(parents=True, exist_ok=True)
        for file in staging.iterdir():
            shutil.copyfile(file, folder / file.name)
    return difference
