"""The one control of false discoveries."""

from collections.abc import Sequence

from statsmodels.stats.multitest import multipletests

FALSE_DISCOVERY_RATE = 0.05


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's corrected p-values."""
    return multipletests(p_values, method="fdr_bh")[1].tolist() if p_values else []
