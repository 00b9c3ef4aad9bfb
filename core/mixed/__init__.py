"""Linear mixed-effects models, in lme4's formula syntax and with its term names."""

from core.mixed.fit import MixedFit, fit_mixed, fit_unmixed, likelihood_ratio

__all__ = ["MixedFit", "fit_mixed", "fit_unmixed", "likelihood_ratio"]
