"""Names for columns that differ by a qualifier, as `temp_min` and `temp_max` do."""

import random
from typing import NamedTuple

_QUALIFIERS = [
    line.split()
    for line in """min max avg; min max; high low; home away; start end; gross net; user critic;
    actual planned forecast; before after; day night; male female; urban rural; adult child;
    current previous; q1 q2 q3 q4; left right; front rear; online retail; total median;
    raw adjusted norm; change rate index; score count rank; import export; first second; a b;
    local global; indoor outdoor; summer winter; direct indirect; fixed variable""".split(";")
]


class Sibling(NamedTuple):
    name: str
    said: str


def siblings(noun: str, rng: random.Random) -> list[Sibling]:
    """At least two, in random order. One may be the bare noun."""
    if rng.random() < 0.25:
        family = _by_period(noun, rng)
    else:
        form = rng.choice(["{noun} {word}", "{word} {noun}"])
        names = {word: form.format(noun=noun, word=word) for word in rng.choice(_QUALIFIERS)}
        family = [Sibling(n, rng.choice([n, n, f"{word} {noun}"])) for word, n in names.items()]
        family += [Sibling(noun, noun)] * (rng.random() < 0.4)
    family = [Sibling(name.replace(" ", "_"), said) for name, said in family]
    family = [Sibling(name, name if rng.random() < 0.2 else said) for name, said in family]
    return rng.sample(family, len(family))


def _by_period(noun: str, rng: random.Random) -> list[Sibling]:
    first, step = rng.randint(1970, 2015), rng.choice([1, 1, 5, 10])
    years = range(first, first + 3 * step, step)
    if step == 1 or rng.random() < 0.5:
        form = rng.choice(["{} {}", "{} in {}", "{1} {0}"])
        return [Sibling(f"{noun} {year}", form.format(noun, year)) for year in years]
    form = rng.choice(["{} {}-{}", "{} in {}-{}", "{} from {} to {}", "{} {} to {}"])
    kept = rng.choice([2, 4])  # digits that the question says
    return [
        Sibling(f"{noun} {start[2:]} {end[2:]}", form.format(noun, start[-kept:], end[-kept:]))
        for start, end in ((str(year), str(year + step - 1)) for year in years)
    ]
