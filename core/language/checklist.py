"""Five behaviours that monitors count, and the time until the reason for a stop is given."""

import numpy as np
import pandas as pd

from core.language.features import matchers
from core.language.matching import count_matches
from core.language.tokens import split_sentences

BEHAVIOURS = ("greeting_and_introduction", "reason_early", "safety", "reassurance", "formal_title")
# Rho and others (2023, doi 10.1073/pnas.2216162120) study the officer's first 45 words.
EARLY_WORDS = 45
_COUNTED = ("greeting", "self_introduction", "reason_given", "safety", "reassurance", "formal_titles")


def checklist(turns: pd.DataFrame) -> pd.DataFrame:
    """From the officer's `stop`, `text` and `start`, in the order spoken, a row for each stop.

    It has each of `BEHAVIOURS`, `reason_given`, and the `words` and `seconds` from the first turn until the reason,
    or until the end if none was given. Words run to the end of the sentence that gives it, and seconds to the
    start of its turn.
    """
    rules = matchers("checklist")
    codes, texts = pd.factorize(turns["text"])
    present = (
        (count_matches(texts.tolist(), {name: rules[name] for name in _COUNTED}) > 0).take(codes).set_axis(turns.index)
    )
    words = pd.Series(np.array([len(text.split()) for text in texts])[codes], turns.index)
    stop, gives = turns["stop"], present["reason_given"]
    until = gives.groupby(stop).cumsum() - gives == 0
    words[gives & until] = _words_to_reason(turns.loc[gives & until, "text"])
    stops, starts = present.groupby(stop).any(), turns["start"].groupby(stop)
    waited = words[until].groupby(stop).sum()
    seconds = (turns.loc[until, "start"].groupby(stop).last(skipna=False) - starts.first(skipna=False)).mask(
        lambda s: s < 0
    )
    return stops[["safety", "reassurance", "reason_given"]].assign(
        greeting_and_introduction=stops["greeting"] & stops["self_introduction"],
        reason_early=stops["reason_given"] & (waited <= EARLY_WORDS),
        formal_title=stops["formal_titles"],
        words=waited,
        seconds=seconds,
    )


def _words_to_reason(texts: pd.Series) -> pd.Series:
    sentences = texts.map(split_sentences).explode()
    gives = (
        count_matches(sentences.tolist(), {"reason": matchers("checklist")["reason_given"]})["reason"].set_axis(
            sentences.index
        )
        > 0
    )
    until = gives.groupby(level=0).cumsum() - gives == 0
    return sentences[until].map(lambda sentence: len(sentence.split())).groupby(level=0).sum()
