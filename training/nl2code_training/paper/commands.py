"""The CoNaLa experiments' commands of `nl2code-train`."""

import argparse
from pathlib import Path
from typing import Any

import torch

from nl2code_training import conala
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.code import evaluation
from nl2code_training.history import read_history
from nl2code_training.loop import optimise
from nl2code_training.options import add_data_option, add_training_options, settings_from
from nl2code_training.paper import scoring
from nl2code_training.paper.bleu import bleu
from nl2code_training.paper.choosing import Choice, consensus, likeliest_by_step
from nl2code_training.paper.config import Config, read_config, regime_names
from nl2code_training.paper.pieces import TEXT_PIECES, PieceCodec
from nl2code_training.paper.pointer import PointerCodec, PointerRegime
from nl2code_training.paper.regime import PaperRegime
from nl2code_training.supervised import Settings

_POINTER = Settings(steps=1500, encoder_layers=3, batch_size=32, batches_per_step=3, dropout=0.1)
_COLUMNS = ("Run", "Steps", "Minutes", "BLEU", "Token accuracy", "Passes")


def add_commands(commands: Any) -> None:
    training = commands.add_parser("paper", help="train one of the CTC paper's regimes")
    training.add_argument("regime", help=f"{', '.join(regime_names())}, or a TOML file")
    add_training_options(training, Config())
    add_data_option(training)
    training.set_defaults(run=_train)

    pointing = commands.add_parser("conala", help="train the pointer network on CoNaLa")
    add_training_options(pointing, _POINTER)
    add_data_option(pointing)
    pointing.set_defaults(run=_train_pointer)

    judging = commands.add_parser("evaluate-conala", help="score runs of `paper` and `conala`")
    judging.add_argument("folders", nargs="+", type=Path, metavar="folder")
    add_data_option(judging)
    judging.add_argument("--test", action="store_true", help="score the test split, not validation")
    judging.add_argument("--beam", type=int, default=2, help="default: %(default)s")
    judging.add_argument(
        "--consensus", action="store_true", help="choose the beam that is most like the others"
    )
    judging.add_argument("--requests", type=Path, help="requests to run, for the pass rate")
    judging.set_defaults(run=_evaluate)


def _train(arguments: argparse.Namespace) -> None:
    config = settings_from(arguments, read_config(arguments.regime))
    optimise(PaperRegime(config, arguments.data, arguments.folder), config, arguments.folder)


def _train_pointer(arguments: argparse.Namespace) -> None:
    settings = settings_from(arguments, _POINTER)
    optimise(PointerRegime(settings, arguments.data, arguments.folder), settings, arguments.folder)


def _evaluate(arguments: argparse.Namespace) -> None:
    torch.set_num_threads(1)
    read = conala.official_test_pairs if arguments.test else conala.validation_pairs
    pairs = read(arguments.data)
    requests = evaluation.read_lines(arguments.requests) if arguments.requests else []
    choose = consensus if arguments.consensus else likeliest_by_step
    for row in (_COLUMNS, ["---"] * len(_COLUMNS)):
        print("|", " | ".join(row), "|")
    for run in arguments.folders:
        scores = _scores(run, pairs, requests, arguments.beam, choose)
        print("|", " | ".join(scores), "|", flush=True)


def _scores(
    run: Path, pairs: list[conala.Pair], requests: list[dict[str, Any]], beam: int, choose: Choice
) -> list[str]:
    network = Checkpoint.load(run / scoring.BEST).network.eval()
    codec = PieceCodec(run) if (run / TEXT_PIECES).exists() else PointerCodec(run)
    guesses = [scoring.translate(network, codec, pair, beam, choose) for pair in pairs]
    asked = (conala.Pair(request["intent"], "") for request in requests)
    codes = [scoring.translate(network, codec, pair, beam, choose) for pair in asked]
    last = read_history(run)[-1]
    return [
        run.name,
        f"{last['step']:,}",
        f"{last['seconds'] / 60:.1f}",
        f"{bleu(guesses, (pair.code for pair in pairs)):.2f}",
        f"{scoring.token_accuracy(network, codec, pairs):.2f}",
        f"{scoring.pass_rate(requests, codes):.1f}%" if requests else "",
    ]
