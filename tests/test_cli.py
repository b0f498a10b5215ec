"""The real commands, run from a folder outside the checkout."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nl2code.cli import build_parser

ROOT = Path(__file__).parent.parent
MEAN_BY_REGION = {
    "main_kind": "numeric",
    "sub_kinds": ["mean", "group_by"],
    "table": "sales",
    "columns": [["price"], ["region"]],
    "extra_param": [[], []],
}


@pytest.fixture
def nl2code(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "sales.csv").write_text("region,price\nnorth,2\nnorth,4\nsouth,6\n")
    (tmp_path / "towns.py").write_text("towns = ['Ely', 'Bristol', 'Bath']\n")
    command = Path(sys.executable).with_name("nl2code")
    return lambda *arguments: subprocess.run(
        [command, *arguments], cwd=tmp_path, capture_output=True, text=True
    )


def test_complete_prints_the_import_and_the_code(nl2code):
    done = nl2code("complete", "shuffle towns", "--context", "towns.py")
    assert (done.returncode, done.stdout) == (0, "import random\nrandom.shuffle(towns)\n")


def test_complete_says_when_it_is_unsure(nl2code):
    done = nl2code("complete", "this was written on a rainy day", "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "unclear")


@pytest.mark.parametrize(
    "asked", [["mean price by region"], ["--label", json.dumps(MEAN_BY_REGION)]]
)
def test_ask_answers_a_question_or_a_label(nl2code, asked):
    done = nl2code("ask", "sales.csv", *asked, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["tables"][0]["rows"] == [["north", 3], ["south", 6]]


def test_only_the_json_of_a_profile_has_its_sql(nl2code):
    text = nl2code("ask", "sales.csv").stdout
    assert "pd.read_csv" in text
    assert "SELECT" not in text
    assert "SELECT" in json.loads(nl2code("ask", "sales.csv", "--json").stdout)["sql"]


def test_a_figure_goes_to_the_folder_given(nl2code, tmp_path):
    done = nl2code("ask", "sales.csv", "histogram of price", "--out", "figures")
    (figure,) = (tmp_path / "figures").glob("*.png")
    assert figure.name in done.stdout


def test_an_off_topic_question_is_declined(nl2code):
    done = nl2code("ask", "sales.csv", "tell me a joke", "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "unclear")


def test_reading_options_reach_the_reader(nl2code, tmp_path):
    (tmp_path / "sales.csv").write_text("region,price\nnorth,2\nnorth,-999\n")
    label = json.dumps(MEAN_BY_REGION)
    done = nl2code("ask", "sales.csv", "--label", label, "--missing=-999", "--json")
    assert json.loads(done.stdout)["tables"][0]["rows"] == [["north", 2]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "nowhere.csv", "mean price"], "nowhere.csv"),
        (["ask", "sales.csv", " "], "empty"),
        (
            ["ask", "sales.csv", "--label", json.dumps(MEAN_BY_REGION).replace("price", "prize")],
            "'price'",
        ),
        (["ask", "sales.csv", "--label", "{"], "JSON"),
        (["ask"], "SOURCE"),
        (["complete", "sort it", "--context", "nowhere.py"], "nowhere.py"),
        (["approve", "nowhere"], "nowhere"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(nl2code, arguments, cause):
    done = nl2code(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_doctor_names_the_provider_and_a_missing_model(nl2code, monkeypatch):
    assert re.search(r"labels model .* on \w+ExecutionProvider", nl2code("doctor").stdout)
    monkeypatch.setenv("NL2CODE_LABELS_MODEL", "gone")
    done = nl2code("doctor")
    assert done.returncode == 2
    assert "gone" in done.stderr


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    commands = build_parser()._subparsers._group_actions[0].choices
    options = {flag for parser in commands.values() for flag in parser._option_string_actions}
    names = {f"nl2code {name}" for name in commands} | options - {"-h", "--help"}
    assert {name for name in names if name not in manual} == set()
