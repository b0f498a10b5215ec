import textwrap

import pytest

from nl2code.completion.buffer import Buffer
from nl2code.completion.request import Request


def check(source, expected):
    """`# here` marks the comment. Types read `kind:item(field, ...)`; None is out of scope."""
    text = textwrap.dedent(source)
    line = text[: text.index("# here")].count("\n") + 1
    types = Buffer(text, line).scope(" ".join(expected)).types

    def show(type_):
        item = f":{type_.item}" if type_.item != "unknown" else ""
        fields = ", ".join(f"{field.name} {field.kind}" for field in type_.fields)
        return type_.kind + item + (f"({fields})" if fields else "")

    assert {name: show(types[name]) if name in types else None for name in expected} == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("['Ely', 'Bath']", "list:str"),
        ("[1, 2.5]", "list:float"),
        ("[1, None]", "list:none"),
        ("['3', '10']", "list:numeral"),
        ("'report.csv'", "filename"),
        ("{'a': 1}", "dict:int(a int)"),
        ("[{'name': 'x', 'age': 3}]", "list:dict(name str, age int)"),
        ("'a b'.split()", "list:str"),
        ("[len(w) for w in ['a']]", "list:int"),
        ("sorted({'b', 'a'})", "list:str"),
        ("np.zeros((2, 2))", "matrix"),
        ("pd.DataFrame({'a': [None, 1.5], 'b': ['x', 'y']})", "dataframe(a float, b str)"),
        ("date(2024, 1, 2) - date(2024, 1, 1)", "timedelta"),
        ("mystery()", "unknown"),
    ],
)
def test_types_of_values(value, expected):
    check(f"x = {value}\n# here\n", {"x": expected})


def test_a_function_sees_its_own_names_and_the_module_s():
    source = """
        def other(hidden):
            secret = 1

        def report(rows: list[int], title="x"):
            for row in rows:
                # here
                later = 2

        LIMIT = 3
        """
    expected = {"rows": "list:int", "title": "str", "row": "int", "LIMIT": "int"}
    check(source, expected | {"hidden": None, "secret": None, "later": None})


def test_a_comment_after_a_function_is_outside_it():
    check(
        "def f(a):\n    b = 1\n# here\nc = 2\n", {"a": None, "b": None, "c": None, "f": "function"}
    )


def test_a_method_sees_attributes_of_self():
    source = """
        class Cart:
            def __init__(self, owner):
                self.prices = [1.5]

            def total(self):
                # here
        """
    check(source, {"self.prices": "list:float", "owner": None})


def test_instances_have_their_class_s_fields():
    source = """
        @dataclass
        class User:
            name: str
            age: int
        users = [User('a', 3)]
        # here
        """
    check(source, {"users": "list:object(name str, age int)"})


@pytest.mark.parametrize(
    "broken",
    ["print(", "x = = 1", "if", "s = 'open", "try:\n        pass", "for i in range(3)", "\0"],
)
def test_a_line_that_does_not_parse_hides_nothing_else(broken):
    source = f"def f(n: int):\n    towns = ['Ely']\n    {broken}\n    seen = set()\n    # here\n"
    check(source, {"n": "int", "towns": "list:str", "seen": "set"})


def test_text_in_a_long_string_is_not_code():
    check('a = 1  # """\nhelp = """\nfake = 2\n"""\n# here\n', {"a": "int", "fake": None})


def test_a_distant_variable_is_found_by_its_name():
    filler = "".join(f"v{i} = {i}\n" for i in range(5000))
    check(f"town_names = ['Ely']\n{filler}# here\n", {"town_names": "list:str"})


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("x = 1\n", 0),
        ("# sort x\n\n", 0),
        ("#!/usr/bin/env python\nx = 1\n", 1),
        ("# Licence\n# text\n\nx = 1\n", 2),
        ('"""Doc\nstring."""\n\nx = 1\n', 2),
        (
            '"""Doc."""\nimport os\nfrom a import (\n    b,\n)\nx = 1\nimport late\n',
            5,
        ),
        ("import os\r\nx = 1\r\n", 1),
    ],
)
def test_where_an_import_goes(text, line):
    assert Buffer(text).import_line == line


@pytest.mark.parametrize(
    "context",
    [
        "rows = [{'city': 'Oslo', 'n': 1}, {'city': 'New York', 'n': 2}]",
        "import pandas as pd\nrows = pd.DataFrame({'n': [1, 2], 'city': ['Oslo', 'New York']})",
        "class Row:\n    n: int\n    city: str\nrows = [Row(1, 'Oslo'), Row(2, city='New York')]",
    ],
)
def test_a_value_is_spelt_as_the_buffer_does_and_implies_its_field(context):
    comment = "rows in new york or 'oslo'"
    request = Request(comment, Buffer(context).scope(comment).variables)
    assert [word.copied for word in request.words] == ["rows", "in", "New York", "or", "oslo"]
    assert request.units["city"] in request.prompt[2].units
