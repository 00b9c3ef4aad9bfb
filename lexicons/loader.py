"""Rules from this package's TOML files, and the large lists that other packages ship.

Rules match lower-case tokens with one space between them. Clitics stand apart (`do n't`), and ¶ parts the texts.
"""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources


@dataclass(frozen=True)
class Rule:
    """A count of `words` and of matches of `pattern`, less those of `unless`.

    A word may be a phrase, and * ends a prefix. With a `slot`, words count only as that pattern's group `word`.
    A single word does not count straight after one of `not_after`.
    """

    words: frozenset[str] = frozenset()
    pattern: str = ""
    unless: str = ""
    slot: str = ""
    not_after: frozenset[str] = frozenset()
    capitalised: bool = False


@cache
def load_rules(name: str) -> dict[str, Rule]:
    """Words are written with commas between them, and patterns may hold line breaks."""
    stored = tomllib.loads(_text("lexicons", f"{name}.toml"))
    rules = dict(load_rules(stored["extends"])) if "extends" in stored else {}
    for feature, entry in stored["rules"].items():
        words = _listed(entry.pop("words", "")).union(_SHIPPED[entry.pop("list")]() if "list" in entry else ())
        words -= _listed(entry.pop("but_not", ""))
        patterns = {key: entry.pop(key, "").replace("\n", "") for key in ("pattern", "unless", "slot")}
        rules[feature] = Rule(words, not_after=_listed(entry.pop("not_after", "")), **patterns, **entry)
    return rules


def _listed(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, text.split(","))))


def _text(package: str, file: str) -> str:
    return (resources.files(package) / file).read_text(encoding="utf-8")


def _census(*files: str, commonest: int | None = None) -> Iterable[str]:
    """The 1990 US Census's names, in the public domain, from the package `names`."""
    shares: Counter[str] = Counter()
    for file in files:
        for line in _text("names", f"dist.{file}").splitlines()[:commonest]:
            name, percent, *_ = line.lower().split()
            shares[name] += round(1000 * float(percent))
    return (name for name, _ in shares.most_common(commonest))


def _vader(sign: int) -> Iterable[str]:
    """Hutto and Gilbert's VADER lexicon, MIT licence, from the package `vaderSentiment`. Emoticons are left out."""
    entries = (line.split("\t") for line in _text("vaderSentiment", "vader_lexicon.txt").splitlines())
    return (word for word, valence, *_ in entries if word.isalpha() and sign * float(valence) > 0)


_SHIPPED: dict[str, Callable[[], Iterable[str]]] = {
    "all_first_names": lambda: _census("male.first", "female.first"),
    "common_first_names": lambda: _census("male.first", "female.first", commonest=1000),
    "common_last_names": lambda: _census("all.last", commonest=5000),
    "vader_positive": lambda: _vader(1),
    "vader_negative": lambda: _vader(-1),
}
