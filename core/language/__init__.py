"""Politeness features of officers' speech, and the Respect and Formality scores built on them."""

from core.language.features import Rulebook, count_features
from core.language.scores import explain_score, score_respect

__all__ = ["Rulebook", "count_features", "explain_score", "score_respect"]
