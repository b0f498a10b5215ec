"""The mixture of data that the label parser is trained on."""

import random
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nl2code.neural.prompt import Example
from nl2code.questions.features import TAGS
from nl2code.questions.grammar import SYMBOLS
from nl2code.questions.lexicon import Lexicon
from nl2code.questions.spans import split_question
from nl2code.questions.synonyms import Synonyms

from . import spider, thesaurus
from .cases import Case, Unteachable, program_of, to_example
from .composing import blank_domain, compose, expand, rules
from .cues import compose_with_cue
from .embedding import learn_synonyms
from .notation import QUESTIONS, Domain, Written, read_domains
from .recombining import Staging, as_written, domain_of, learn_values

_MIXTURE = {"written": 60, "composed": 16, "cued": 5, "spider": 16, "nested": 1, "charts": 2}
_MIXTURE |= {"own": 15}


def written_domains(folder: Path = QUESTIONS) -> list[Domain]:
    domains = [domain for file in sorted(folder.glob("*.txt")) for domain in read_domains(file, {})]
    for domain in domains:
        learn_values(domain)
    return domains


class LabelTask:
    tags = TAGS
    symbols = SYMBOLS

    def __init__(self, data: Path, lexicon: Lexicon, own: Sequence[Case] = ()) -> None:
        self._lexicon = lexicon
        # The lexicon knows the synonyms of these schemas, as it won't know those of a user's.
        thinned = [lexicon.with_synonyms(learn_synonyms([]))] * 2
        self._lexicons = [lexicon, *thinned, lexicon.with_synonyms(Synonyms())]
        domains = written_domains()
        self._spares = [column for domain in domains for column in domain.columns.values()]
        self._written = [w for d in domains for w in d.questions if self._teaches(as_written(w))]
        folder = data / "spider"
        catalogs = spider.read_catalogs(folder, held_out=False)
        questions = list(spider.question_cases(spider.read_rows(folder / "train.jsonl"), catalogs))
        charts = spider.chart_cases(spider.read_rows(folder / "nvbench.jsonl"), catalogs)
        self._tables = [domain for domain in domains if len(domain.tables) == 1]
        self._tables += [domain for domain in self._tables if not domain.questions] * 3
        self._tables += thesaurus.hosts()
        self._databases = [domain for domain in domains if len(domain.tables) > 1] * 2
        self._databases += map(domain_of, catalogs.values())
        cases: dict[str, Iterable[Case]] = {
            "spider": (case for case in questions if case.relation),
            "nested": (case for case in questions if not case.relation),
            "charts": charts,
            "own": own,
        }
        self._cases = {name: list(filter(self._teaches, found)) for name, found in cases.items()}
        self._odds = {name: odds for name, odds in _MIXTURE.items() if self._cases.get(name) != []}

    @property
    def sizes(self) -> dict[str, int]:
        return {"written": len(self._written)} | {n: len(c) for n, c in self._cases.items()}

    def sample(self, rng: random.Random) -> Example:
        while True:
            with suppress(Unteachable):
                return to_example(self.case(rng), rng.choice(self._lexicons), rng)

    def case(self, rng: random.Random) -> Case:
        (source,) = rng.choices(list(self._odds), list(self._odds.values()))
        if source == "written":
            case = self._varied(rng.choice(self._written), rng)
        elif source == "composed":
            case = self._varied(compose(rng, rules(), blank_domain()), rng)
        elif source == "cued":
            case = self._varied(compose_with_cue(rng), rng)
        else:
            case = rng.choice(self._cases[source])
        if source != "own" and case.relation and rng.random() < 0.008:
            question = f"{case.question.rstrip('?. ')} {expand('beyond', rng, rules())[0]}"
            return Case(question, case.catalog, [["inexpressible"]], None)
        return replace(case, question=case.question.lower()) if rng.random() < 0.1 else case

    def _varied(self, written: Written, rng: random.Random) -> Case:
        staging = Staging(written)
        can_move = len(written.domain.tables) == 1 and "[? " not in written.text
        if written.domain.is_blank or (can_move and rng.random() < 0.4):
            host = rng.choice(self._databases if rng.random() < 0.2 else self._tables)
            staging.move_to(host, self._spares, rng)
        staging.vary_names(rng)
        if has_siblings := rng.random() < 0.13:
            staging.add_siblings(rng)
        if rng.random() < 0.15:
            staging.add_chance_value(rng)
        if not has_siblings and rng.random() < 0.04:
            staging.remove_column(rng)
        return staging.case(rng)

    def _teaches(self, case: Case) -> bool:
        try:
            program_of(case, split_question(case.question), self._lexicon)
        except Unteachable:
            return False
        return True
