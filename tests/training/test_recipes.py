import ast
import random
import socket

import pytest

from nl2code.completion.rendering import Unwritable, render
from nl2code.completion.request import Request
from nl2code_training.code import evaluation
from nl2code_training.code.check import check_recipes, check_vignettes, form_fault
from nl2code_training.code.composer import Composer
from nl2code_training.code.drafts import COPY, plain
from nl2code_training.code.recipes import Recipe, read_recipes
from nl2code_training.code.sandbox import Trial, run_trials
from nl2code_training.code.symbols import Symbols, learn_symbols
from nl2code_training.code.vignettes import read_vignettes, vignette_draft


@pytest.fixture(scope="module")
def outcomes(sandbox):
    recipes = read_recipes()
    return dict(zip(recipes, check_recipes(recipes), strict=True))


def test_every_recipe_runs(outcomes):
    assert len(outcomes) >= 12_000
    assert [(r.origin, outcome.error) for r, outcome in outcomes.items() if outcome.error] == []


def test_every_vignette_runs(sandbox):
    vignettes = read_vignettes()
    checked = zip(vignettes, check_vignettes(vignettes), strict=True)
    assert len(vignettes) >= 1000
    assert [(v.origin, outcome.error) for v, outcome in checked if outcome.error] == []


def test_a_vignette_copies_what_the_buffer_holds(tmp_path):
    (tmp_path / "pets.txt").write_text(
        "<<< pets = [{'kind': 'Cat'}]\n>>> len(pets)\nhow many\n\n"
        ">>> cats = [r for r in pets if r['kind'] == 'Cat']\ncats = each cat\n"
    )
    draft = vignette_draft(read_vignettes([tmp_path / "pets.txt"])[1], random.Random(0))
    assert COPY.findall(draft.code) == ["cats", "pets", "kind", "Cat"]


def test_composed_requests_survive_the_trip_through_actions(outcomes, tmp_path):
    composer = Composer({recipe: outcome.shape for recipe, outcome in outcomes.items()})
    rng = random.Random(0)
    drafts = [composer.request(rng) for _ in range(3000)]
    learn_symbols((draft.code for draft in drafts), tmp_path / "code.model")
    symbols = Symbols(tmp_path / "code.model")

    def survives(draft):
        request = Request(draft.comment, draft.variables)
        try:
            written = render(symbols.actions(draft.code, request.units), request)
            return ast.dump(ast.parse(written)) == ast.dump(ast.parse(plain(draft.code)))
        except (Unwritable, SyntaxError):
            return False

    lost = [draft for draft in drafts if not survives(draft)]
    assert len(lost) < 0.01 * len(drafts), lost


@pytest.mark.parametrize(
    ("code", "phrasing", "fault"),
    [
        ("len($thing)", "size", "unknown slot $thing"),
        ("$nums[:$n]", "first few of $nums", "$n is not in the phrasing"),
        ("len($nums)", "size of $words", "$words is not in the code"),
        ("len($nums", "size of $nums", "SyntaxError"),
    ],
)
def test_a_malformed_recipe_is_named(code, phrasing, fault):
    assert form_fault(Recipe(code, (phrasing,))).startswith(fault)


def test_the_sandbox_has_no_network_and_no_writable_disk(sandbox, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()!r})"
        write = f"open({str(tmp_path / 'leak')!r}, 'w')"
        refused, read_only = run_trials([Trial("", connect), Trial("", write)])
    assert "ConnectionRefusedError" in refused.error
    assert "Read-only" in read_only.error


def test_validation_checks_pass_the_reference_and_fail_a_wrong_answer(sandbox):
    requests = evaluation.read_lines(*evaluation.VALIDATION)

    def passing(code_of):
        trials = [Trial.of(r, code_of(r)) for r in requests]
        return [
            r["intent"] for r, o in zip(requests, run_trials(trials), strict=True) if not o.error
        ]

    assert len(passing(lambda request: request["reference"])) == len(requests)
    assert passing(lambda _: "object()") == []
