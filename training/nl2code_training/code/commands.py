"""The comment-to-code model's commands of `nl2code-train`."""

import argparse
from pathlib import Path
from typing import Any

from nl2code.completion.ranking import Calibration
from nl2code.neural.model import Model
from nl2code_training.code import evaluation
from nl2code_training.code.attribute_table import write_attribute_table
from nl2code_training.code.back_translation import BackTranslation, CodeSettings
from nl2code_training.code.calibration import calibrate, judge_candidates
from nl2code_training.code.check import report_faults
from nl2code_training.code.describer import DescriberTask
from nl2code_training.code.glossary import learn_glossary
from nl2code_training.code.recipes import RECIPE_FILES
from nl2code_training.code.repository import repository_drafts
from nl2code_training.code.symbols import take_over_symbols
from nl2code_training.code.task import CodeTask, Drafts
from nl2code_training.code.unpaired import unpaired_drafts
from nl2code_training.code.vignettes import VIGNETTE_FILES
from nl2code_training.loop import optimise
from nl2code_training.options import add_data_option, add_training_options, settings_from
from nl2code_training.supervised import Settings, train

_DESCRIBER = Settings(
    minutes=12,
    encoder_layers=2,
    batch_size=48,
    batches_per_step=2,
    learning_rate=2.5e-3,
    encoder_learning_rate=4e-4,
)
_DEFAULTS = CodeSettings(
    minutes=100,
    decoder_layers=3,
    batch_size=48,
    batches_per_step=3,
    learning_rate=2.5e-3,
    encoder_learning_rate=3e-4,
)


def add_commands(commands: Any) -> None:
    training = commands.add_parser("code", help="train the comment-to-code model")
    add_training_options(training, _DEFAULTS)
    add_data_option(training, required=False)
    training.add_argument("--repository", type=Path, help="your code, to learn its comments too")
    training.add_argument(
        "--new-symbols", action="store_true", help="don't take over those of --start-from"
    )
    training.set_defaults(run=_train)

    describing = commands.add_parser("describer", help="train the code-to-text network")
    add_training_options(describing, _DESCRIBER)
    add_data_option(describing, required=False)
    describing.set_defaults(run=_train_describer)

    fitting = commands.add_parser("calibrate-code", help="fit an export's ranking and confidence")
    fitting.add_argument("model", type=Path, help="the model folder, which gains calibration.json")
    fitting.add_argument("requests", nargs="*", type=Path, default=evaluation.VALIDATION)
    fitting.add_argument("--threshold", type=float, default=Calibration.threshold)
    fitting.set_defaults(run=_calibrate)

    scoring = commands.add_parser("evaluate-code", help="score suggestions by running them")
    scoring.add_argument("requests", nargs="*", type=Path, default=evaluation.VALIDATION)
    scoring.add_argument("--remarks", type=Path, default=evaluation.VALIDATION_REMARKS)
    scoring.add_argument("--misses", action="store_true", help="list the requests that fail")
    scoring.set_defaults(run=_evaluate)

    listing = commands.add_parser("attributes", help="rewrite the table of known attributes")
    listing.set_defaults(run=lambda _: write_attribute_table())

    checking = commands.add_parser("check-recipes", help="run recipes in a sandbox")
    checking.add_argument("files", nargs="*", type=Path, default=RECIPE_FILES + VIGNETTE_FILES)
    checking.set_defaults(run=lambda arguments: checking.exit(bool(report_faults(arguments.files))))


def _train(arguments: argparse.Namespace) -> None:
    settings, run = settings_from(arguments, _DEFAULTS), arguments.folder
    own = repository_drafts(arguments.repository) if arguments.repository else []
    if own:
        print(f"Comments to learn from: {len(own):,}", flush=True)
    if settings.start_from and not arguments.new_symbols:
        take_over_symbols(settings.start_from, run)
    drafts = Drafts(arguments.data, run, own)
    learn_glossary(drafts.recipes).save(run)
    task = CodeTask(drafts, run)
    if not settings.describer:
        train(task, settings, run)
        return
    unpaired = unpaired_drafts(arguments.data, drafts.names)
    print(f"Unpaired snippets: {len(unpaired):,}", flush=True)
    optimise(BackTranslation(task, unpaired, settings, run), settings, run)


def _train_describer(arguments: argparse.Namespace) -> None:
    run = arguments.folder
    task = DescriberTask(Drafts(arguments.data, run), run)
    train(task, settings_from(arguments, _DESCRIBER), run)


def _calibrate(arguments: argparse.Namespace) -> None:
    judged = judge_candidates(evaluation.read_lines(*arguments.requests), Model(arguments.model))
    calibrate(judged, arguments.threshold).save(arguments.model)
    print(f"Fitted to the candidates of {len(judged)} requests.")


def _evaluate(arguments: argparse.Namespace) -> None:
    for file in arguments.requests:
        results = evaluation.judge(evaluation.read_lines(file))
        print(file.name)
        for result in results:
            if arguments.misses and not result.first_passes:
                guesses = [f"{s.confidence:.2f} {s.code!r}" for s in result.suggestions[:1]]
                print(f"# {result.request['intent']}", *guesses, sep="\n    ")
        for name, figure in evaluation.summarise(results).items():
            print(f"{figure:>8}  {name}")
    comments = [row["comment"] for row in evaluation.read_lines(arguments.remarks)]
    contexts = [request["context"] for request in evaluation.read_lines(*arguments.requests)]
    print(f"{arguments.remarks.name}\n{evaluation.silent_share(comments, contexts):>8.1%}  silent")
