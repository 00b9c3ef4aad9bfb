"""Rules counted over many texts at once: a word is looked up once a batch, and a pattern runs once."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.language.tokens import BREAK, token_line
from lexicons import Rule

_BATCH = 20_000


class Matcher:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.prefixes = tuple(word[:-1] for word in rule.words if word.endswith("*") and " " not in word)
        # Longest first, so that of two phrases that start alike the fuller one counts.
        phrases = sorted((word for word in rule.words if " " in word), key=lambda word: (-len(word), word))
        either = [re.escape(phrase).replace(r"\*", "[^ ]*") for phrase in phrases] + [rule.pattern]
        self.pattern, self.unless, self.slot = map(
            _whole_tokens, ("|".join(filter(None, either)), rule.unless, rule.slot)
        )

    def count(self, batch: Batch) -> Ints:
        if self.slot:
            found = self.slot.finditer(batch.lower)
            return batch.per_text([match.end() for match in found if match["word"] in self.rule.words])
        counts = self._count_words(batch)
        for pattern, sign in ((self.pattern, 1), (self.unless, -1)):
            if pattern:
                counts += sign * batch.per_text([match.end() for match in pattern.finditer(batch.lower)])
        return counts.clip(0)

    def _count_words(self, batch: Batch) -> Ints:
        listed = np.zeros(len(batch.vocabulary), bool)
        for word in self.rule.words.intersection(batch.spellings):
            listed[batch.spellings[word]] = True
        if self.prefixes:
            listed |= [word.lower().startswith(self.prefixes) for word in batch.vocabulary]
        if self.rule.capitalised:
            listed &= [word[0].isupper() for word in batch.vocabulary]
        found = listed[batch.codes]
        if self.rule.not_after:
            after = np.isin(
                batch.codes[:-1], [c for word in self.rule.not_after for c in batch.spellings.get(word, ())]
            )
            found[1:] &= ~after | (np.diff(batch.text_of_token) > 0)
        return np.bincount(batch.text_of_token[found], minlength=batch.texts)


class Batch:
    """The tokens of some texts. `codes` number them by `vocabulary`."""

    def __init__(self, texts: Sequence[str], literal: bool) -> None:
        line = token_line(texts, literal=literal)
        self.texts, self.lower = len(texts), line.lower()
        codes, self.vocabulary = pd.factorize(np.array(line.split(), object))
        spoken = codes != 0  # the line starts with a break
        self.codes, self.text_of_token = codes[spoken], np.cumsum(~spoken)[spoken] - 1
        self._breaks = np.array([match.start() for match in re.finditer(BREAK, self.lower)])

    @cached_property
    def spellings(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, word in enumerate(self.vocabulary):
            places.setdefault(word.lower(), []).append(place)
        return places

    def per_text(self, ends: list[int]) -> Ints:
        return np.bincount(np.searchsorted(self._breaks, ends) - 1, minlength=self.texts)


def count_matches(texts: Sequence[str], matchers: Mapping[str, Matcher], *, literal: bool = False) -> pd.DataFrame:
    """A row for each text and a column for each matcher."""
    counts = np.zeros((len(texts), len(matchers)), np.int32, order="F")
    for start in range(0, len(texts), _BATCH):
        batch = Batch(texts[start : start + _BATCH], literal)
        for column, matcher in enumerate(matchers.values()):
            counts[start : start + _BATCH, column] = matcher.count(batch)
    return pd.DataFrame(counts, columns=list(matchers))


def _whole_tokens(pattern: str) -> re.Pattern[str] | None:
    return re.compile(f" (?:{pattern})(?= )") if pattern else None
