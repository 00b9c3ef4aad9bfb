"""The corrections for making many tests."""

from collections.abc import Sequence

from statsmodels.stats.multitest import multipletests

FALSE_DISCOVERY_RATE = 0.05
FAMILY_ERROR_RATE = 0.05


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's corrected p-values, which bound the expected share of findings that are false."""
    return _corrected(p_values, "fdr_bh")


def holm_p_values(p_values: Sequence[float]) -> list[float]:
    """Holm's corrected p-values, which bound the chance that any finding is false."""
    return _corrected(p_values, "holm")


def _corrected(p_values: Sequence[float], method: str) -> list[float]:
    return multipletests(p_values, method=method)[1].tolist() if len(p_values) else []
