"""The two engines. Nothing else knows them."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.inference.ddf import satterthwaite_df

from core.arrays import Floats
from core.errors import InputError
from core.extras import how_to_install
from core.mixed.design import Design


@dataclass(frozen=True)
class Solution:
    """`variances` has a row for each variance, and for each covariance of `term` with an `other_term`."""

    values: Floats
    covariance: Floats
    df: Floats
    variances: pd.DataFrame
    log_likelihood: float
    singular: bool
    converged: bool


def variance_table(rows: Iterable[tuple[str, str | None, str | None, float]]) -> pd.DataFrame:
    """A term that does not apply stays None, where a column of text would make it NaN."""
    table = pd.DataFrame(rows, columns=["group", "term", "other_term", "variance"], dtype=object)
    return table.astype({"variance": float})


def by_mixedlm(design: Design, reml: bool) -> Solution:
    quiet = mixedlm.lmerControl(check_conv=False, check_singular=False, check_scaleX="ignore", check_rankX="ignore")
    fit = mixedlm.lmer(design.formula, design.frame, REML=reml, na_action="fail", control=quiet)
    df, rows = satterthwaite_df(fit).df, len(design.frame)
    if not reml:
        # mixedlm gives the residual variance n - p degrees of freedom. Under ML, lmerTest gives it n.
        df = 1 / (1 / df - 1 / (rows - len(df)) + 1 / rows)
    components = fit.VarCorr()
    variances = [
        (name, group.term_names[i], group.term_names[j] if i < j else None, group.cov[i, j])
        for name, group in components.groups.items()
        for i, j in zip(*np.triu_indices(len(group.cov)), strict=True)
    ]
    table = variance_table([*variances, ("Residual", None, None, components.residual)])
    values, covariance = fit.beta.astype(float), fit.vcov().astype(float)
    return Solution(
        values, covariance, df.astype(float), table, float(fit.logLik()), bool(fit.isSingular()), bool(fit.converged)
    )


# One R function, so that each part comes back as a plain vector.
_SUMMARY = """function(fit) {
  table <- coef(summary(fit)); parts <- as.data.frame(lme4::VarCorr(fit)); parts[is.na(parts)] <- ""
  notes <- unlist(fit@optinfo$conv$lme4$messages)
  list(table[, "Estimate"], as.vector(vcov(fit)), table[, "df"], parts$grp, parts$var1, parts$var2, parts$vcov,
       as.numeric(logLik(fit)), lme4::isSingular(fit), fit@optinfo$conv$opt == 0 && !any(grepl("converge", notes)))
}"""


def by_lme4(design: Design, reml: bool) -> Solution:
    try:
        with warnings.catch_warnings(action="ignore"):
            import polars
            from pymer4.tidystats.lmerTest import lmer
            from rpy2.robjects import r
    except Exception as error:  # rpy2 raises several kinds where R or a package is absent
        raise InputError(
            f"The lme4 engine needs R and pymer4 ({error}). Install R with lme4 and lmerTest. {how_to_install('r')}"
        ) from error
    # lme4's default optimiser often stops just short, and then reports that it did not converge.
    control = r('lme4::lmerControl(optimizer = "bobyqa", check.conv.singular = "ignore")')
    fit = lmer(r["as.formula"](design.formula), data=polars.from_pandas(design.frame), REML=reml, control=control)
    values, covariance, df, *variances, (likelihood,), (singular,), (converged,) = map(list, r(_SUMMARY)(fit))
    table = variance_table(
        (group, term or None, other or None, size) for group, term, other, size in zip(*variances, strict=True)
    )
    matrix = np.reshape(covariance, (len(values), -1))
    return Solution(np.array(values), matrix, np.array(df), table, likelihood, bool(singular), bool(converged))


ENGINES: dict[str, Callable[[Design, bool], Solution]] = {"mixedlm": by_mixedlm, "lme4": by_lme4}
