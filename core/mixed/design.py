"""A formula and a frame, to the plain numbers that either engine is given.

Engines differ in how they treat missing values, factors and collinear columns, so none of those reaches them.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic import model_matrix
from formulaic.errors import FormulaicError
from formulaic.transforms import TRANSFORMS

from core.arrays import Floats
from core.errors import InputError

_RANDOM_TERM = re.compile(r"\+?\s*(\(([^()|]*)\|\|?([^()|]*)\))")
_NAME = re.compile(r"[^\W\d][\w.]*")
_R_FUNCTIONS = {"factor": TRANSFORMS["C"], "sqrt": np.sqrt, "abs": np.abs, "I": lambda column: _factor(column)}
_COLLINEAR, _TOO_NEAR = 1e-13, 1e-11  # of a column's squared length


@dataclass(frozen=True)
class Design:
    """`formula` names the columns of `frame`. Its fixed part stands for `terms`, less those `dropped` as collinear."""

    formula: str
    frame: pd.DataFrame
    terms: list[str]
    dropped: list[str]


def design_of(formula: str, frame: pd.DataFrame, *, mixed: bool = True) -> Design:
    random = _RANDOM_TERM.findall(formula)
    if "~" not in formula or bool(random) != mixed:
        raise InputError(
            f"{formula!r} is not a mixed model. Write it like y ~ x + (1 | group), with only columns in the brackets."
        )
    used = frame[[name for name in dict.fromkeys(_NAME.findall(formula)) if name in frame]].reset_index(drop=True)
    if gaps := [f"{name} ({count:,} rows)" for name, count in used.isna().sum().items() if count]:
        raise InputError(f"There are missing values in {', '.join(gaps)}. Fill them in, or drop those rows first.")
    slopes, groups = ({name for term in random for name in _NAME.findall(term[part])} for part in (1, 2))
    if absent := sorted((slopes | groups) - set(used)):
        raise InputError(f"{formula!r}: the frame has no column {', '.join(absent)}.")
    if any(
        "||" in term and _factor(used[name]).dtype == "category"
        for term, own, _ in random
        for name in _NAME.findall(own)
    ):
        raise InputError(f"{formula!r}: || does not part a factor's levels in lme4. Give a column of numbers for each.")
    outcome, columns = _fixed_part(_RANDOM_TERM.sub("", formula), used)
    x = columns.to_numpy(float)
    if not (np.isfinite(x).all() and np.isfinite(outcome).all()):
        raise InputError(f"{formula!r} gives values that are not finite. Correct or drop those rows.")
    terms, kept = [_as_in_r(name, formula) for name in columns], _independent(x)
    fixed = {f"fixed__{place}": x[:, place] for place in kept}
    others = {name: used[name] for name in slopes} | {name: pd.factorize(used[name])[0] for name in groups - slopes}
    return Design(
        " + ".join(["outcome__ ~ 0", *fixed, *(term[0] for term in random)]),
        pd.DataFrame({"outcome__": outcome, **fixed, **others}, copy=False),
        [terms[place] for place in kept],
        [term for place, term in enumerate(terms) if place not in kept],
    )


def _fixed_part(formula: str, frame: pd.DataFrame) -> tuple[Floats, pd.DataFrame]:
    response, _, terms = formula.replace("^", "**").partition("~")
    factors = {name: _factor(frame[name]) for name in frame if name in _NAME.findall(terms)}
    try:
        sides = model_matrix(
            f"{response} ~ {terms.strip() or 1}", frame.assign(**factors), context=_R_FUNCTIONS, na_action="ignore"
        )
    except FormulaicError as error:
        raise InputError(f"{formula!r} cannot be read: {str(error).splitlines()[0]}") from error
    terms_of = [{str(part) for part in term.factors} for term in sides.rhs.model_spec.terms]
    levelled = {name for name, column in factors.items() if column.dtype == "category"}
    if any(
        len(term & levelled) > 1 and not any(term - {name} in terms_of for name in term & levelled) for term in terms_of
    ):
        raise InputError(f"{formula!r}: factors that interact need their main effects. Write * for the colon.")
    if sides.lhs.shape[1] != 1:
        raise InputError(f"The outcome {response.strip()} must be one column of numbers.")
    return sides.lhs.to_numpy(float)[:, 0], sides.rhs


def _factor(column: pd.Series) -> pd.Series:
    if pd.api.types.is_bool_dtype(column):
        return pd.Series(pd.Categorical.from_codes(column.astype(int), ["FALSE", "TRUE"]), column.index)
    return column if pd.api.types.is_numeric_dtype(column) else column.astype("category").cat.remove_unused_categories()


def _as_in_r(column: str, formula: str) -> str:
    """R joins a level to its factor, and orders an interaction's parts as they first appear in the formula."""
    if column == "Intercept":
        return "(Intercept)"
    order = _NAME.findall(formula.partition("~")[2])
    parts = [
        (name.replace(" ** ", "^"), level)
        for name, level in re.findall(r"([^:\[]+)(?:\[(?:T\.)?(.*?)\])?(?::|$)", column)
    ]
    parts.sort(key=lambda part: order.index(_NAME.findall(part[0])[0]))
    return ":".join(name + level for name, level in parts)


def _independent(x: Floats) -> list[int]:
    """As in lme4, a column goes if the earlier ones span it."""
    products = x.T @ x
    lengths, kept = products.diagonal().copy(), []
    for place in range(len(products)):
        if products[place, place] > _COLLINEAR * lengths[place]:
            if products[place, place] < _TOO_NEAR * lengths[place]:
                raise InputError("A term is so nearly collinear with others that it cannot be fitted. Centre it first.")
            kept.append(place)
            products = products - np.outer(products[:, place], products[place]) / products[place, place]
    return kept
