"""A trained classifier of either kind, and its folder. The folder holds no pickle and no narrative."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError
from scipy.special import expit

from core.arrays import Bools, Floats
from core.errors import InputError
from core.extras import require_extra
from core.ras import ngram
from core.ras.prompts import Task
from core.risk.signed_logit import fit_signed_logit
from core.run.parallel import SERIAL, Workers

CARD = "plainview-model.json"
# Below this chance of Yes or No together, the model did not answer the question.
MIN_ANSWER_MASS = 0.5


class LlamaCard(BaseModel):
    """`before` and `after` are the whole prompt around a narrative, as the model saw it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    base: str
    revision: str
    four_bit: bool
    before: str
    after: str
    max_length: int


class Card(BaseModel):
    """P(lawful) = expit(intercept + slope * margin). `seen` has the fingerprints of what trained or calibrated it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    task: Task
    simulated: bool = False
    intercept: float = 0.0
    slope: float = 1.0
    llama: LlamaCard | None = None
    hashes: dict[str, str] = {}
    seen: list[str] = []


def fingerprints(texts: Iterable[str]) -> list[str]:
    """The same for narratives that differ only in letter case, spacing or punctuation."""
    return [hashlib.sha256(re.sub(r"[\W_]+", "", text.casefold()).encode()).hexdigest()[:16] for text in texts]


def calibration(margins: Floats, lawful: Bools) -> dict[str, float]:
    """Platt's scaling. The slope stays positive, so that it cannot turn the answers round and hide a swap."""
    fit = fit_signed_logit(np.column_stack([np.ones(len(margins)), margins]), lawful, [False, True], penalty=[0, 0.1])
    return {"intercept": float(fit.coefficients[0]), "slope": max(float(fit.coefficients[1]), 1e-6)}


@dataclass(frozen=True)
class Predictor:
    card: Card
    weights: Mapping[str, bytes]

    def files(self) -> dict[str, bytes]:
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in self.weights.items()}
        return {
            CARD: self.card.model_copy(update={"hashes": hashes}).model_dump_json(indent=1).encode(),
            **self.weights,
        }

    @classmethod
    def load(cls, folder: str | Path) -> Predictor:
        folder = Path(folder)
        try:
            card = Card.model_validate_json((folder / CARD).read_bytes())
            weights = {name: (folder / Path(name).name).read_bytes() for name in card.hashes}
        except (OSError, ValidationError) as error:
            raise InputError(
                f"{folder}: it holds no whole model of Plainview's. Give the folder that train wrote."
            ) from error
        if not weights or any(hashlib.sha256(weights[name]).hexdigest() != kept for name, kept in card.hashes.items()):
            raise InputError(f"{folder}: the model's files have changed since it was trained. Copy them again.")
        return cls(card, weights)

    def calibrated(
        self, texts: Sequence[str], lawful: Bools, workers: Workers, precision: str = "fp32"
    ) -> tuple[Predictor, pd.DataFrame]:
        """Also gives its scores of these narratives."""
        scores = self.score(texts, workers, precision)
        seen = sorted({*self.card.seen, *fingerprints(texts)})
        card = self.card.model_copy(update={**calibration(scores["margin"].to_numpy(), lawful), "seen": seen})
        return Predictor(card, self.weights), with_probability(scores, card)

    def has_seen(self, texts: Sequence[str]) -> Bools:
        return pd.Index(fingerprints(texts)).isin(self.card.seen)

    def score(self, texts: Sequence[str], workers: Workers = SERIAL, precision: str = "fp32") -> pd.DataFrame:
        """The `margin` and the `probability` of reasonable suspicion, which is NaN where the model did not answer.

        A Llama adds its `answer_mass`, and whether the narrative was `truncated`.
        """
        card = self.card
        if card.llama is None:
            scores = pd.DataFrame({"margin": ngram.margins(self.weights[ngram.FILE], texts)})
        else:
            require_extra("llm", "This model")
            scorer = import_module("core.ras.llama.classifier").Scorer(card.llama, self.weights, precision)
            scores = scorer.score(texts, -card.intercept / card.slope, workers)
        return with_probability(scores, card)


def with_probability(scores: pd.DataFrame, card: Card) -> pd.DataFrame:
    probability = expit(card.intercept + card.slope * scores["margin"])
    answered = scores["answer_mass"] >= MIN_ANSWER_MASS if card.llama else probability.notna()
    return scores.assign(probability=probability.where(answered))
