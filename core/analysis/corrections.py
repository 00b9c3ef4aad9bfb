"""The corrections for making many tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

FALSE_DISCOVERY_RATE = 0.05
FAMILY_ERROR_RATE = 0.05


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's corrected p-values, which bound the expected share of findings that are false."""
    from scipy.stats import false_discovery_control  # slow to import, and every worker imports this module

    return false_discovery_control(p_values).tolist() if len(p_values) else []


def holm_p_values(p_values: Sequence[float], weights: Sequence[float] | None = None) -> list[float]:
    """Holm's corrected p-values, which bound the chance that any finding is false.

    Each test has a share of that chance in proportion to its weight, which must not depend on the results.
    """
    shares = np.ones(len(p_values)) if weights is None else np.asarray(weights, float)
    order = np.argsort(p_values / shares, kind="stable")
    remaining = np.cumsum(shares[order][::-1])[::-1]
    stepped = np.maximum.accumulate((p_values / shares)[order] * remaining).clip(max=1)
    return stepped[np.argsort(order)].tolist()


@dataclass(frozen=True)
class Family:
    """Tests that are corrected together. One is a finding if its corrected p-value is below the `level`."""

    name: str
    correction: Callable[[Sequence[float]], list[float]] = holm_p_values
    level: float = FAMILY_ERROR_RATE
