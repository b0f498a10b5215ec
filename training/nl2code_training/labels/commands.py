"""The label parser's sub-commands of `nl2code-train`."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nl2code.neural.model import Model, load_model
from nl2code.questions.lexicon import FILE_NAME, Lexicon
from nl2code.questions.parser import Parser
from nl2code_executor import InputError
from nl2code_training.options import add_data_option, add_training_options, settings_from
from nl2code_training.supervised import Settings, train

from . import heldout, scoring
from .calibrating import calibrate
from .embedding import build_lexicon
from .labelled import case_of
from .pairs import read_pairs
from .task import LabelTask, written_domains

_SETTINGS = Settings(minutes=92, learning_rate=1e-3, encoder_learning_rate=1.5e-4)


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("labels", help="train the label parser")
    add_data_option(parser)
    add_training_options(parser, _SETTINGS)
    _add_pair_options(parser)
    parser.set_defaults(run=_train)

    parser = commands.add_parser("calibrate-labels", help="fit an exported parser's confidence")
    parser.add_argument("model", type=Path, help="the model folder, which gains calibration.json")
    _add_pair_options(parser)
    parser.add_argument(
        "--threshold", type=float, default=0.5, help="the least confidence that is answered"
    )
    parser.set_defaults(run=_calibrate)

    parser = commands.add_parser("evaluate-labels", help="score the label parser")
    parser.add_argument("--model", type=Path, help="a model folder; default: the shipped one")
    parser.add_argument("--data", type=Path, help="outside data, for held-out Spider and nvBench")
    _add_pair_options(parser)
    parser.set_defaults(run=_evaluate)


def _add_pair_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pairs",
        type=Path,
        action="append",
        default=[],
        help="a JSON Lines file of your own pairs",
    )
    parser.add_argument("--sources", type=Path, help="the folder of their data; default: their own")


def _own(arguments: argparse.Namespace, lexicon: Lexicon) -> dict[str, list[scoring.Question]]:
    return {str(f): list(read_pairs(f, arguments.sources, lexicon)) for f in arguments.pairs}


def _train(arguments: argparse.Namespace) -> None:
    run = arguments.folder
    if not (run / FILE_NAME).exists():
        run.mkdir(parents=True, exist_ok=True)
        build_lexicon(written_domains()).save(run)
    lexicon = Lexicon.load(run)
    own = [
        case_of(question.text, question.labels[0] if question.labels else None, question.catalog)
        for questions in _own(arguments, lexicon).values()
        for question in questions
    ]
    task = LabelTask(arguments.data, lexicon, own)
    print("Questions to learn from:", task.sizes, flush=True)
    train(task, settings_from(arguments, _SETTINGS), run)


def _calibrate(arguments: argparse.Namespace) -> None:
    if not 0 < arguments.threshold < 1:
        raise InputError("the threshold must lie between 0 and 1")
    parser = Parser(Model(arguments.model))
    sets: list[Iterable[scoring.Question]] = [heldout.written_questions(heldout.CALIBRATION)]
    sets += _own(arguments, parser.lexicon).values()
    outcomes = scoring.run(parser, [question for questions in sets for question in questions])
    calibration = calibrate(outcomes, arguments.threshold)
    calibration.save(arguments.model)
    print(f"Fitted to {len(outcomes)} questions: {calibration}")


def _evaluate(arguments: argparse.Namespace) -> None:
    parser = Parser(Model(arguments.model) if arguments.model else load_model("labels"))
    sets = _own(arguments, parser.lexicon)
    if arguments.data:
        sets |= heldout.spider_questions(arguments.data, parser.lexicon)
        sets["nvBench"] = list(heldout.chart_questions(arguments.data))
    if arguments.data or not sets:
        sets["Model-labelled questions"] = list(heldout.written_questions(heldout.TEST))
    for name, questions in sets.items():
        print(name, *scoring.report(scoring.run(parser, questions)), sep="\n", end="\n\n")
