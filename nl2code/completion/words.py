"""Cut a comment into the words and literals that code may copy from it."""

import re
from typing import Literal, NamedTuple, get_args

Role = Literal["word", "quoted", "backticked", "display", "path", "date", "number", "mark"]
ROLES: tuple[Role, ...] = get_args(Role)

FILLER_WORDS = frozenset("a an and by for in is of on the to".split())
NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()
    )
} | {"fifteen": "15", "twenty": "20", "thirty": "30", "fifty": "50", "hundred": "100"}

_WORD = re.compile(
    r"""
      (?<!\w) r?
      (?: '(?P<quoted>.*?)' | "(?P<quoted_2>.*?)" | [\u2018\u201c](?P<quoted_3>.*?)[\u2019\u201d] )
      (?!\w)
    | `(?P<backticked>[^`]+)`
    | (?<![\w\])]) (?P<display> \[ [-\d'"\[(] (?:[^\[\]]|\[[^\[\]]*\])* \] | \{ [\d'"] [^{}]* \} )
    | (?P<path>
          \w+:// \S* [\w/]
        | [\w.+-]+ @ [\w-]+ (?:\.\w+)+
        | %[A-Za-z] (?:\S*%[A-Za-z])*
        | (?<!\w) (?:[A-Za-z]:(?=[\\/]))? [\w~*./\\-]*
          (?: (?<!\d)\.[A-Za-z]\w* | \.[A-Za-z]\w+ | (?<!\d)[/\\][\w*-]+/? | (?<=[a-z])/(?!\S) )
      )
    | (?P<date> \d{4}-\d\d-\d\d (?:T[\d:]+)? | \d\d?/\d\d?/\d{4} | \d\d?:\d\d(?::\d\d)? )
    | (?P<number> (?:(?<![\w)\]])-)? (?: \d{1,3}(?:,\d{3})+(?!\d) | \d+ | (?<![\w.])(?=\.\d) )
                  (?:\.\d+)? (?:e-?\d+)? )
    | (?P<word> \w+ (?:-[^\W\d]\w*)* )
    | (?P<mark> [<>=!]= | \S )
    """,
    re.VERBOSE,
)


class Word(NamedTuple):
    shown: str
    """What the model reads."""
    copied: str
    """What pointing at it writes: `3` for "three"."""
    role: Role


def split_words(comment: str) -> list[Word]:
    words = []
    for match in _WORD.finditer(comment):
        assert match.lastgroup
        text = match[match.lastgroup]
        role = next(role for role in ROLES if match.lastgroup.startswith(role))
        if role == "number":
            words.append(Word(text, text.replace(",", ""), role))
        elif role == "word" and text.lower() in NUMBER_WORDS:
            words.append(Word(text, NUMBER_WORDS[text.lower()], "number"))
        else:
            words.append(Word(text, text, role))
    return words
