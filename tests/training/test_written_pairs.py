"""Pairs that people wrote: CoNaLa's, and the comments of a user's repository."""

import json

import pytest

from nl2code import complete
from nl2code.neural.model import SHIPPED_MODELS
from nl2code_executor import InputError
from nl2code_export.folder import export
from nl2code_training.code.drafts import plain
from nl2code_training.code.glossary import learn_glossary
from nl2code_training.code.recipes import Recipe
from nl2code_training.code.repository import repository_drafts
from nl2code_training.code.stack_overflow import curated_drafts
from nl2code_training.code.symbols import take_over_symbols
from nl2code_training.code.task import CodeTask
from nl2code_training.supervised import Settings, train

LEDGER = """\
from books import ledger


def close(invoices):
    # The auditors insist on this order.
    invoices.reverse()
    # settle invoices
    ledger.settle_up(invoices, strict=True)
"""


@pytest.mark.parametrize(
    ("intent", "snippet", "expected"),
    [
        ("length of `s`", "print(len(s))", "len(s)"),
        ("print the length of `s`", "print(len(s))", "print(len(s))"),
        ("length of `s`", "size = len(s)", "len(s)"),
        ("length of `s` as `size`", "size = len(s)", "size = len(s)"),
        ("pair `a` with `b`", "zip(a, b)", "list(zip(a, b))"),
        ("sort `d`", "sorted(list(d.items()))", "sorted(d.items())"),
        ("digits of `s`", r"re.findall('\\d', s)", r"re.findall(r'\d', s)"),
        ("unhex `s`", "s.decode('hex')", None),
        ("size of a word", "len('banana')", None),
        ("show `s`", "print s", None),
    ],
)
def test_a_conala_pair_is_respelt_or_dropped(tmp_path, intent, snippet, expected):
    row = {"question_id": 1, "intent": "", "rewritten_intent": intent, "snippet": snippet}
    (tmp_path / "conala").mkdir()
    (tmp_path / "conala" / "conala-train.json").write_text(json.dumps([row]))
    known = set("len zip list sorted items re findall r d decode hex".split())
    codes = [plain(draft.code) for draft in curated_drafts(tmp_path, known)]
    assert codes == ([expected] if expected else [])


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_repository_gives_the_comments_that_describe_code(tmp_path, capsys, encoding, newline):
    (tmp_path / "close.py").write_text(LEDGER, encoding, newline=newline)
    (tmp_path / "broken.py").write_text("def (")
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "theirs.py").write_text(LEDGER)
    (draft,) = repository_drafts(tmp_path)
    assert draft.comment == "settle invoices"
    assert plain(draft.code) == "ledger.settle_up(invoices, strict=True)"
    assert "invoices" in [variable.name for variable in draft.variables]
    assert "broken.py" in capsys.readouterr().out


def test_a_repository_without_such_comments_is_refused(tmp_path):
    with pytest.raises(InputError, match="no Python statement with a comment"):
        repository_drafts(tmp_path)


def test_the_shipped_model_learns_a_repository(tmp_path, monkeypatch):
    (tmp_path / "close.py").write_text(LEDGER)
    drafts, run, shipped = repository_drafts(tmp_path), tmp_path / "run", SHIPPED_MODELS / "code"
    take_over_symbols(shipped, run)
    settings = Settings(steps=25, batch_size=2, batches_per_step=1, start_from=shipped)
    train(CodeTask(lambda rng: rng.choice(drafts), run), settings, run)
    learn_glossary([Recipe("len($items)", ("count $items",))]).save(run)
    export(run, tmp_path / "model")

    context, expected = f"{LEDGER}\nbills = []\n", "ledger.settle_up(bills, strict=True)"
    assert expected not in [suggestion.code for suggestion in complete("settle bills", context)]
    monkeypatch.setenv("NL2CODE_CODE_MODEL", str(tmp_path / "model"))
    assert complete("settle bills", context)[0].code == expected
