"""The chance that a stop finds something: local hit rates, models, calibration, scores and policies."""

from core.risk.local_rate import local_hit_rate

__all__ = ["local_hit_rate"]
