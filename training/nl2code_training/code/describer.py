"""The code-to-text half of back-translation: what it reads, and the comments that it writes."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from nl2code.completion.words import split_words
from nl2code.neural.prompt import Action, Example, Segment
from nl2code_training.code.drafts import COPY, Draft

TAGS = ("code", "name", "string")

_WORDS_FILE = "words.txt"
_WORDS, _WORD_SAMPLES = 2000, 40_000
_TOKEN = re.compile(rf"(?P<quote>['\"]?){COPY.pattern}(?P=quote)|\w+|\S", COPY.flags)
_SHOWN_CHARACTERS = 24


class Listing:
    """A draft's code as a prompt, whose units are the texts that a comment must supply."""

    def __init__(self, code: str) -> None:
        self.units: dict[str, int] = {}
        self._strings: set[str] = set()
        self.prompt = list(map(self._read, _TOKEN.finditer(code)))

    def _read(self, token: re.Match[str]) -> Segment:
        if (text := token[2]) is None:
            return Segment(token[0], ("code",))
        if token["quote"]:
            self._strings.add(text)
        unit = self.units.setdefault(text, len(self.units))
        return Segment(text[:_SHOWN_CHARACTERS], ("string" if token["quote"] else "name",), (unit,))

    def actions(self, comment: str) -> list[Action]:
        return [self.units.get(word.copied, word.shown.lower()) for word in split_words(comment)]

    def is_covered_by(self, actions: Iterable[Action]) -> bool:
        return set(self.units.values()) <= set(actions)

    def comment(self, actions: Iterable[Action]) -> str:
        texts = [f"'{text}'" if text in self._strings else text for text in self.units]
        return " ".join(texts[action] if isinstance(action, int) else action for action in actions)


class DescriberTask:
    """The comment-to-code model's own examples, read backwards."""

    tags = TAGS

    def __init__(self, draft: Callable[[random.Random], Draft], run: Path) -> None:
        self._draft = draft
        file = run / _WORDS_FILE
        if not file.exists():
            file.write_text("\n".join(self._commonest_words()), encoding="utf-8")
        self.symbols = file.read_text(encoding="utf-8").split("\n")
        self._known = set(self.symbols)

    def sample(self, rng: random.Random) -> Example:
        while True:
            listing, actions = self._described(rng)
            if all(isinstance(action, int) or action in self._known for action in actions):
                return Example(listing.prompt, actions)

    def _described(self, rng: random.Random) -> tuple[Listing, Sequence[Action]]:
        """Code whose comment says each of its names and literals."""
        while True:
            comment, code, _ = self._draft(rng)
            listing = Listing(code)
            if code and listing.is_covered_by(actions := listing.actions(comment)):
                return listing, actions

    def _commonest_words(self) -> list[str]:
        rng = random.Random(0)
        said = (action for _ in range(_WORD_SAMPLES) for action in self._described(rng)[1])
        uses = Counter(action for action in said if isinstance(action, str) and action.strip())
        return [word for word, _ in uses.most_common(_WORDS)]
