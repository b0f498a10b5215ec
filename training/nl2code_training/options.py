"""Command-line options that the training commands share."""

import argparse
import dataclasses
from pathlib import Path
from typing import Any, TypeVar, get_args

from nl2code_training.loop import Budget

S = TypeVar("S", bound=Budget)


def add_data_option(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--data", type=Path, required=required, help="the folder of outside data")


def add_training_options(parser: argparse.ArgumentParser, defaults: Budget) -> None:
    """A run's folder, and an option for each of its settings."""
    parser.add_argument("folder", type=Path, help="where the run is kept; an earlier one resumes")
    for field in dataclasses.fields(defaults):
        kind: Any = (*get_args(field.type), field.type)[0]  # Path, of `Path | None`
        flag, default = f"--{field.name.replace('_', '-')}", getattr(defaults, field.name)
        count = "*" if isinstance(default, tuple) else None
        parser.add_argument(flag, type=kind, nargs=count, help=f"default: {default}")


def settings_from(arguments: argparse.Namespace, defaults: S) -> S:
    given = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(defaults)}
    return dataclasses.replace(defaults, **{k: v for k, v in given.items() if v is not None})
