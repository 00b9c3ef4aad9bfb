"""Comparisons between groups."""

from core.disparity.sensitivity.bounds import risk_adjusted_bounds

__all__ = ["risk_adjusted_bounds"]
