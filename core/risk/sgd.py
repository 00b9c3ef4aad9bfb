"""Equation 2 of Goel, Rao and Shroff (2016), fitted in Vowpal Wabbit."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pylibvw
from scipy import sparse
from scipy.special import expit
from vowpalwabbit import Workspace

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.risk.encoding import Encoding, in_blocks
from core.run.parallel import SERIAL, Workers
from core.run.seeds import child_seed

# Vowpal Wabbit keeps a term named by the integer k in slot k, the product of k and l in slot
# (k * FNV prime) xor l, and the intercept in a fixed slot. Up to 255 terms, no two of these meet.
MAX_TERMS = 255
_SLOTS, _FNV_PRIME, _INTERCEPT_SLOT = 2**18, 16777619, 116060
_SHUFFLES_A_TASK = 5


@dataclass(frozen=True)
class PairwiseLogit:
    """P(y = 1) = expit(c + sum_k alpha_k x_k + sum_{k <= l} beta_kl x_k x_l); `beta` is upper triangular."""

    encoding: Encoding
    intercept: float
    alpha: Floats
    beta: Floats

    def predict(self, covariates: pd.DataFrame) -> Floats:
        blocks = map(self.encoding.indicators, in_blocks(covariates))
        terms = [x @ self.alpha + x.multiply(x @ self.beta).sum(axis=1) for x in blocks]
        return expit(self.intercept + np.concatenate(terms))

    def coefficients(self) -> pd.Series:
        terms = self.encoding.terms
        first, second = np.triu_indices(len(terms))
        products = [" x ".join(sorted((terms[k], terms[m]))) for k, m in zip(first, second, strict=True)]
        return pd.Series(np.r_[self.alpha, self.beta[first, second]], index=[*terms, *products])


@dataclass(frozen=True)
class PairwiseSgd:
    """One pass of stochastic gradient descent for each shuffle of the rows, with the coefficients averaged.

    The defaults are the paper's: 100 shuffles, and Vowpal Wabbit's own settings.
    """

    shuffles: int = 100
    learning_rate: float = 0.5
    unscaled: tuple[str, ...] = ()

    def fit(self, covariates: pd.DataFrame, hits: Bools, seed: int, workers: Workers = SERIAL) -> PairwiseLogit:
        encoding = Encoding.learn(covariates, self.unscaled)
        size = len(encoding.terms)
        if size > MAX_TERMS:
            raise InputError(f"The sgd model takes {MAX_TERMS} terms, not {size}. Choose another with --model.")
        first, second = np.triu_indices(size)
        slots = np.r_[_INTERCEPT_SLOT, 1 : size + 1, (((first + 1) * _FNV_PRIME) ^ (second + 1)) % _SLOTS]
        seeds = [child_seed(seed, "shuffle", shuffle) for shuffle in range(self.shuffles)]
        batches = [seeds[start : start + _SHUFFLES_A_TASK] for start in range(0, len(seeds), _SHUFFLES_A_TASK)]
        passes = partial(_passes, examples(encoding.indicators(covariates), hits), slots, self.learning_rate)
        weights = np.concatenate(workers.map(passes, batches, "Fitting shuffles", spread=True, resume=True)).mean(
            axis=0
        )
        beta = np.zeros((size, size))
        beta[first, second] = weights[size + 1 :]
        return PairwiseLogit(encoding, float(weights[0]), weights[1 : size + 1], beta)


def examples(x: sparse.csr_array, hits: Bools) -> pa.Array:
    """One line of Vowpal Wabbit's text format for each row, with terms numbered from 1."""
    values = pa.array(x.data.astype(np.float32), mask=x.data == 1).cast(pa.string())
    terms = pc.binary_join_element_wise(pa.array(x.indices + 1).cast(pa.string()), values, ":", null_handling="skip")
    features = pc.binary_join(pa.ListArray.from_arrays(x.indptr, terms), " ")
    return pc.binary_join_element_wise(pc.if_else(pa.array(hits), "1 | ", "-1 | "), features, "")


def _passes(examples: pa.Array, slots: Ints, learning_rate: float, seeds: list[int]) -> Floats:
    # Two spaces cross the default namespace with itself.
    settings = ["--loss_function", "logistic", "--interactions", "  ", "-l", str(learning_rate), "--quiet"]
    # Workspace.learn makes these three calls, at three times the cost. Reading a file costs a third more.
    parse, learn, finish = pylibvw.vw._parse, pylibvw.vw.learn, pylibvw.vw._finish_example
    weights = []
    for seed in seeds:
        workspace = Workspace(arg_list=settings)
        for line in examples.take(np.random.default_rng(seed).permutation(len(examples))).to_numpy(False):
            (example,) = parse(workspace, line)
            learn(workspace, example)
            finish(workspace, example)
        weights.append([workspace.get_weight(slot) for slot in slots.tolist()])
        workspace.finish()
    return np.array(weights)
