import random

from nl2code.completion.evidence import Evidence, weigh
from nl2code.completion.glossary import Glossary
from nl2code.completion.request import Request
from nl2code.completion.variables import Field, Type, Variable
from nl2code.neural.model import Hypothesis
from nl2code_training.code.calibration import Judged, calibrate
from nl2code_training.code.glossary import learn_glossary
from nl2code_training.code.recipes import Recipe

NEUTRAL = Evidence(*[0] * len(Evidence._fields))


def test_a_dropped_step_leaves_its_word_unexplained():
    glossary = learn_glossary(
        [
            Recipe("sorted($nums)", ("sort $nums", "order $nums") * 5),
            Recipe("set($nums)", ("dedupe $nums", "unique $nums") * 5),
            Recipe("len($nums)", ("count $nums", "size $nums") * 5),
        ]
    )
    request = Request("dedupe sort xs", [Variable("xs")])
    xs = request.units["xs"]
    both, one, none = (
        weigh(Hypothesis(actions, (0,)), request, glossary)
        for actions in (("sorted(set(", xs, "))"), ("sorted(", xs, ")"), ("len([])",))
    )
    assert both.unexplained > one.unexplained > none.unexplained
    assert (both.ignored_variables, none.ignored_variables) == (0, 1)


def test_calibration_learns_what_tells_right_from_wrong():
    rng = random.Random(0)
    judged = []
    for _ in range(200):
        ignoring = [rng.random() < 0.5 for _ in range(3)]
        evidence = [NEUTRAL._replace(log_prob=-rng.random(), ignored_literals=i) for i in ignoring]
        judged.append(Judged(evidence, [not ignores for ignores in ignoring]))
    calibration = calibrate(judged, threshold=0.5)

    likely_but_wrong, right = NEUTRAL._replace(ignored_literals=1), NEUTRAL._replace(log_prob=-1)
    assert calibration.log_shares([likely_but_wrong, right]).argmax() == 1
    assert calibration.confidence(likely_but_wrong, 0) < 0.5 < calibration.confidence(right, 0)


def test_a_made_up_key_and_an_unnamed_variable_count_against_a_candidate():
    staff = Variable("staff", Type("list", "dict", (Field("salary"), Field("team"))))
    request = Request("highest pay as top_pay", [staff, Variable("budget")])
    units = request.units

    def weighed(key):
        actions = ("max(r['", units[key], "'] for r in ", units["staff"], ")")
        return weigh(Hypothesis(actions, (0,)), request, Glossary({}))

    made_up, real = weighed("pay"), weighed("salary")
    assert (made_up.unknown_keys, made_up.copied_prose, made_up.guessed_fields) == (1, 1, 0)
    assert (real.unknown_keys, real.copied_prose, real.guessed_fields) == (0, 0, 1)
    assert (real.guessed_variables, real.ignored_names) == (1, 1)
