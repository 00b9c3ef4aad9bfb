"""The 32 linguistic features of Voigt and others (supplement, section 3.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
import pandas as pd

from core.language.matching import Matcher, count_matches
from core.language.parsers import Parser, count_parsed
from core.language.tokens import normalised, token_line
from lexicons import Rule, load_rules

NAME_FEATURES = ["first_names", "last_names"]
# Speech recognition leaves out what these count.
VERBATIM_FEATURES = ["disfluency", "filled_pauses"]


@dataclass(frozen=True)
class Rulebook:
    """Which rules to count by. `words` replace some features' lists, and `lemmas` are lists to match on lemmas."""

    as_published: bool = False
    parser: Parser | None = None
    words: Mapping[str, frozenset[str]] = field(default_factory=dict)
    lemmas: Mapping[str, frozenset[str]] = field(default_factory=dict)

    @cached_property
    def matchers(self) -> dict[str, Matcher]:
        own = {name: _as_tokens(words) for name, words in self.words.items()}
        own |= {name: _inflected(lemmas) for name, lemmas in self.lemmas.items()}
        built_in = matchers("published" if self.as_published else "corrected")
        return built_in | {name: Matcher(Rule(words)) for name, words in own.items()}


@cache
def matchers(rules: str) -> dict[str, Matcher]:
    return {name: Matcher(rule) for name, rule in load_rules(rules).items()}


def count_features(texts: Sequence[str], rulebook: Rulebook | None = None) -> pd.DataFrame:
    """How often each feature occurs, with a row for each text."""
    rulebook = rulebook or Rulebook()
    places: dict[str, int] = {}
    rows = [places.setdefault(text, len(places)) for text in texts]
    counts = count_matches(list(places), rulebook.matchers, literal=rulebook.as_published)
    if rulebook.parser:
        spelled = list(places) if rulebook.as_published else [normalised(text) for text in places]
        counts = counts.assign(**count_parsed(spelled, rulebook.parser, rulebook.lemmas))
    return counts.take(np.array(rows, np.intp)).reset_index(drop=True)


def _as_tokens(entries: frozenset[str]) -> frozenset[str]:
    """A list's "it's" is two tokens here, and goes if "it" would count it already."""
    split = {token_line([entry], literal=False).strip("¶ ").replace(" *", "*") for entry in entries}
    return frozenset(entry for entry in split if " " not in entry or not split.intersection(entry.split()))


def _inflected(lemmas: frozenset[str]) -> frozenset[str]:
    """With no parser to give lemmas, each stands for its regular forms."""
    forms = set(lemmas)
    for lemma in lemmas:
        stem = lemma.removesuffix("e")
        forms |= {f"{lemma}s", f"{stem}ed", f"{stem}ing"}
        if lemma.endswith(("s", "x", "ch", "sh")):
            forms.add(f"{lemma}es")
        elif lemma.endswith("y"):
            forms |= {f"{lemma[:-1]}ies", f"{lemma[:-1]}ied"}
        elif lemma[-1] in "bgmnpt":
            forms |= {f"{lemma}{lemma[-1]}ed", f"{lemma}{lemma[-1]}ing"}
    return frozenset(forms)
