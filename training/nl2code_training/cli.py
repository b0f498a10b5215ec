"""`nl2code-train`: train and evaluate both models."""

import argparse

from nl2code_executor import InputError
from nl2code_training import needs_train_extra


def main() -> None:
    parser = argparse.ArgumentParser(prog="nl2code-train", description=__doc__)
    with needs_train_extra(parser):
        from nl2code_training.code import commands as code_commands
        from nl2code_training.labels import commands as label_commands
        from nl2code_training.paper import commands as paper_commands

    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    code_commands.add_commands(commands)
    label_commands.add_commands(commands)
    paper_commands.add_commands(commands)
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except InputError as error:
        parser.exit(2, f"nl2code-train: {error}\n")
