"""The grounds that narratives give, merged into common topics, and each stop's main one (the paper's appendix E)."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from core.arrays import Floats
from core.ras import prompts
from core.ras.chat import Chat, Reply, Request

BATCH_LABELS, SETTLED_SHARE, MAX_ROUNDS, MAX_LABEL_CHARACTERS = 20, 0.75, 10, 80
_K1, _B = 1.5, 0.75

Embed = Callable[[Sequence[str]], Floats]


class Ground(Reply):
    label: str
    quotation: str


class Grounds(Reply):
    topics: list[Ground]


class Pair(Reply):
    label: str
    name: str


class Pairs(Reply):
    pairs: list[Pair]


class MainReason(Reply):
    reason: str | None


@dataclass
class TopicModel:
    """`tally` counts the replies of each step, and what was wrong with them."""

    chat: Chat
    embed: Embed
    task: prompts.Task
    tally: Counter[str] = field(default_factory=Counter)

    def extract(self, texts: Sequence[str]) -> list[list[str]]:
        """Each narrative's labels. One whose quotation is not in the narrative is dropped, and counted."""
        requests = [Request(prompts.extraction_prompt(self.task), text, Grounds) for text in texts]
        labels = []
        for text, reply in zip(texts, self.chat.ask(requests, "Finding topics"), strict=True):
            grounds = reply.topics if reply else []
            quoted = [
                g for g in grounds if _tidy(g.quotation) and _tidy(g.quotation) in _tidy(text) and _is_label(g.label)
            ]
            labels.append(sorted({_tidy(ground.label) for ground in quoted}))
            self.tally.update(
                extractions=1,
                failed_extractions=reply is None,
                topics=len(grounds),
                unquoted_topics=len(grounds) - len(quoted),
            )
        return labels

    def merge(self, labels: Sequence[Sequence[str]]) -> list[list[str]]:
        """Rounds go on until three quarters of the batches change nothing."""
        current = [list(own) for own in labels]
        for _ in range(MAX_ROUNDS):
            counts = Counter(label for own in current for label in own)
            if len(names := sorted(counts, key=lambda name: (-counts[name], name))) < 2:
                break
            batches = [batch for batch in similar_batches(names, self.embed(names)) if len(batch) > 1]
            requests = [Request(prompts.MERGING_PROMPT, json.dumps(batch), Pairs) for batch in batches]
            changes = [
                self._changes(*pair) for pair in zip(batches, self.chat.ask(requests, "Merging topics"), strict=True)
            ]
            renamed = closure({old: new for change in changes for old, new in change.items()})
            current = [sorted({renamed.get(label, label) for label in own}) for own in current]
            self.tally.update(rounds=1)
            if sum(not change for change in changes) >= SETTLED_SHARE * len(changes):
                break
        return current

    def main_reasons(self, texts: Sequence[str], topics: Sequence[Sequence[str]]) -> list[str | None]:
        reasons: list[str | None] = [own[0] if len(own) == 1 else None for own in topics]
        several = [row for row, own in enumerate(topics) if len(own) > 1]
        given = (json.dumps({"narrative": texts[row], "grounds": topics[row]}, ensure_ascii=False) for row in several)
        requests = [Request(prompts.main_reason_prompt(self.task), user, MainReason) for user in given]
        for row, reply in zip(several, self.chat.ask(requests, "Finding main reasons"), strict=True):
            chosen = _tidy(reply.reason) if reply and reply.reason else None
            reasons[row] = chosen if chosen in topics[row] else None
            self.tally.update(choices=1, failed_choices=reply is None or chosen != reasons[row])
        return reasons

    def _changes(self, batch: list[str], reply: Pairs | None) -> dict[str, str]:
        pairs = {_tidy(pair.label): _tidy(pair.name) for pair in reply.pairs} if reply else {}
        failed = not pairs or not set(pairs) <= set(batch) or not all(map(_is_label, pairs.values()))
        self.tally.update(merges=1, failed_merges=failed)
        return {} if failed else {old: new for old, new in pairs.items() if old != new}


def similar_batches(labels: Sequence[str], vectors: Floats) -> Iterator[list[str]]:
    """The first label left is the anchor. The rest rank half by cosine and half by BM25, scaled to at most 1."""
    counts = CountVectorizer(token_pattern=r"\S+").fit_transform(labels).astype(float)
    frequency, lengths = np.bincount(counts.indices), np.asarray(counts.sum(axis=1))[:, 0]
    rarity, bm25 = np.log(1 + (len(labels) - frequency + 0.5) / (frequency + 0.5)), counts.copy()
    damping = np.repeat(_K1 * (1 - _B + _B * lengths / lengths.mean()), np.diff(counts.indptr))
    bm25.data = rarity[counts.indices] * counts.data * (_K1 + 1) / (counts.data + damping)
    vectors, left = normalize(vectors), np.ones(len(labels), bool)
    while left.any():
        lexical = bm25 @ counts[anchor := int(left.argmax())].toarray()[0]
        likeness = (vectors @ vectors[anchor] + lexical / lexical.max()) / 2
        likeness[anchor] = np.inf
        chosen = np.flatnonzero(left)[np.argsort(-likeness[left].round(5), kind="stable")[:BATCH_LABELS]]
        left[chosen] = False
        yield [labels[place] for place in chosen]


def closure(renamed: Mapping[str, str]) -> dict[str, str]:
    """Where each chain of renamings ends. A cycle ends at its first name in the alphabet."""
    ends = {}
    for start in renamed:
        path = [start]
        while path[-1] in renamed and renamed[path[-1]] not in path:
            path.append(renamed[path[-1]])
        ends[start] = min(path[path.index(renamed[path[-1]]) :]) if path[-1] in renamed else path[-1]
    return ends


def _tidy(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").split())


def _is_label(text: str) -> bool:
    return 0 < len(text.strip()) <= MAX_LABEL_CHARACTERS
