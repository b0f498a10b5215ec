import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nl2code.completion.buffer import Buffer
from nl2code.completion.candidates import vet
from nl2code.completion.request import Request
from nl2code.neural.model import Hypothesis


def vetted(context, comment, written):
    """What is offered when the model writes `written`, in which «text» is a pointer."""
    buffer = Buffer(context)
    scope = buffer.scope(comment)
    request = Request(comment, scope.variables)
    parts = re.split("«(.*?)»", written)
    actions = tuple(request.units[part] if i % 2 else part for i, part in enumerate(parts))
    candidate = vet(Hypothesis(actions, (0.0,)), request, buffer, scope)
    return candidate and "\n".join([*candidate.imports, candidate.code])


@pytest.mark.parametrize(
    ("context", "written", "expected"),
    [
        ("x = 1", "np.sqrt(«x»)", "import numpy as np\nnp.sqrt(x)"),
        ("import numpy\nx = 1", "np.sqrt(«x»)", "numpy.sqrt(x)"),
        ("from math import sqrt\nx = 1", "math.sqrt(«x»)", "sqrt(x)"),
        (
            "import datetime as dt",
            "datetime.now() + timedelta(1)",
            "dt.datetime.now() + dt.timedelta(1)",
        ),
        ("import datetime", "f'{datetime.now()}'", "f'{datetime.datetime.now()}'"),
        ("import os.path", "os.getcwd()", "os.getcwd()"),
        (
            "import urllib.request",
            "urllib.parse.quote('a')",
            "import urllib.parse\nurllib.parse.quote('a')",
        ),
        ("import matplotlib", "plt.show()", "import matplotlib.pyplot as plt\nplt.show()"),
        ("date = 3", "date.today()", "import datetime\ndatetime.date.today()"),
        ("json = 3", "json.dumps(«json»)", None),
        ("time = 3", "time.sleep(1)", "from time import sleep\nsleep(1)"),
        ("from datetime import time", "time.sleep(1)", "from time import sleep\nsleep(1)"),
        ('x = "a"', "', '.join(«x»)", '", ".join(x)'),
        ("x = 1\nif x:\n\tpass", "for c in «x»:\n    print(c)", "for c in x:\n\tprint(c)"),
    ],
)
def test_code_follows_the_file(context, written, expected):
    assert vetted(context, "do it", written) == expected


@pytest.mark.parametrize(
    "written",
    [
        "sorted(«xs»",
        "sorted(ys)",
        "sorted(«zs»)",
        "«xs».upper()",
        "math.cube(2)",
        "os.path.size('a')",
        "«xs»[0].frobnicate()",
        "sum(«xs»)",
        "return «xs»",
        "break",
        "[x for x in «xs»] + [x]",
        "[str(x) for x in «xs»].upper()",
        "re.findall('a', str(«xs»)).strip()",
        "str(«xs»).split().lower()",
    ],
)
def test_code_that_cannot_run_is_dropped(written):
    assert vetted("xs = [1]\nsum = 0", "use xs and zs", written) is None


def test_a_method_named_like_a_strings_may_give_something_else():
    assert vetted("df = pd.DataFrame({'a': ['b c']})", "split", "«df»['a'].str.split().explode()")


@pytest.mark.parametrize(
    ("written", "is_offered"),
    [("«n» / «n»", False), ("«n» / 1", False), ("«n» > «n»", False), ("«n» * «n»", True)],
)
def test_arithmetic_that_does_nothing_is_dropped(written, is_offered):
    assert bool(vetted("n = 4", "use n", written)) == is_offered


def test_a_method_that_the_file_uses_exists():
    assert vetted("db = connect()\ndb.frobnicate()", "again", "«db».frobnicate()")
    assert not vetted("db = connect()\ndb.frobnicated()", "again", "«db».frobnicate()")


@pytest.mark.parametrize(
    ("written", "is_offered"),
    [
        ("«df»['«mass_kg»'].sum()", True),
        ("«df»['«size»'] = «df»['«mass_kg»']", True),
        ("«df»['«size»'].sum()", False),
        ("«df».groupby('«size»').sum()", False),
        ("«df».groupby('«mass_kg»')['«size»'].sum()", False),
        ("sorted(«towns», key=lambda r: r['«size»'])", False),
        ("[r['«size»'] for r in «towns»]", False),
        ("[r['«size»'] for r in «rows»]", True),
    ],
)
def test_keys_must_exist_where_all_are_known(written, is_offered):
    context = "df = pd.DataFrame({'mass_kg': [1]})\ntowns = ['Ely']\nrows = load()"
    assert bool(vetted(context, "size and mass", written)) == is_offered


@pytest.mark.parametrize(
    ("written", "asks", "does_not_ask"),
    [
        ("os.remove('«a.txt»')", "delete a.txt", "size of a.txt"),
        ("Path('«a.txt»').unlink()", "remove a.txt", "read a.txt but do not delete it"),
        ("shutil.rmtree('«build»')", "wipe the build folder", "list the build folder"),
        ("open('«a.txt»', 'w')", "open a.txt for writing", "open a.txt"),
        ("Path('«a.txt»').write_text('')", "save nothing in a.txt", "append nothing to a.txt"),
        ("«df».to_csv('«a.csv»')", "export df as a.csv", "load a.csv into df"),
        ("Path('«a.txt»').rename('b')", "rename a.txt", "name of a.txt"),
        ("os.system('rm «a.txt»')", "delete a.txt with the shell", "show a.txt with the shell"),
    ],
)
def test_files_are_destroyed_only_on_request(written, asks, does_not_ask):
    assert vetted("df = pd.DataFrame()", asks, written)
    assert vetted("df = pd.DataFrame()", does_not_ask, written) is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [(r"\n", "\n"), (r"\d+", r"\d+"), (r"C:\new\table.csv", r"C:\new\table.csv")],
)
def test_backslashes_mean_what_people_mean(typed, meant):
    assert ast.literal_eval(vetted("x = 1", f'use "{typed}"', f"'«{typed}»'")) == meant


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ab '{}()#%é;", min_size=1), st.sampled_from(["", "f"]))
def test_quoted_text_stays_text(text, prefix):
    code = vetted('x = "a"', f'print "{text}"', f"{prefix}'«{text}»'")
    assert eval(code, {}) == text
