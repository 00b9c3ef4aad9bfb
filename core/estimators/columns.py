"""A user's columns as the arrays that methods take. A missing value stays missing, and the frame is never changed."""

import difflib
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from core.analysis.comparison import Comparison
from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.records.values.fields import NO, YES, folded

MAX_GROUPS = 100
MAX_LEVELS = 5000
MAX_OFFICERS = 200_000
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def column(frame: pd.DataFrame, name: str) -> pd.Series:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give a pandas DataFrame, not a {type(frame).__name__}.")
    if not isinstance(name, Hashable):
        raise InputError(f"Give a column's name, not a {type(name).__name__}.")
    if name not in frame:
        close = difflib.get_close_matches(str(name), list(map(str, frame.columns)), 1)
        raise InputError(f"The frame has no column {name!r}." + "".join(f" Did you mean {own!r}?" for own in close))
    if isinstance(frame[name], pd.DataFrame):
        raise InputError(f"The frame has several columns called {name!r}. Rename all but one.")
    return frame[name]


def yes_or_no(frame: pd.DataFrame, name: str) -> tuple[Bools, Bools]:
    """Which rows say yes, and which say anything. True, 1, "Y" and "yes" are alike."""
    values = column(frame, name)
    if pd.api.types.is_bool_dtype(values) and not isinstance(values.dtype, pd.CategoricalDtype):
        return values.to_numpy(bool, na_value=False), values.notna().to_numpy()
    codes, distinct = pd.factorize(values)
    levels = distinct.tolist()
    words = [folded(str(level)) for level in levels]
    if others := [level for level, word in zip(levels, words, strict=True) if word and word not in YES | NO]:
        raise InputError(f"{name} must be yes or no, 1 or 0, or missing, but it holds {others[0]!r}. Recode it.")
    is_yes, is_known = np.array([[word in YES, word != ""] for word in [*words, ""]]).T
    if is_yes.any() and (is_yes == is_known).all() and not is_known[codes].all():
        raise InputError(
            f"{name} holds only yes and blanks, so every rate would be 100%. Fill in the blanks if they mean no, or "
            'give it the dtype "boolean" if they are unknown.'
        )
    return is_yes[codes], is_known[codes]


def numbers(frame: pd.DataFrame, name: str, *, may_be_infinite: bool = False) -> Floats:
    values = column(frame, name)
    if values.dtype.kind in "mM":
        raise InputError(f"{name} holds times or dates. Give plain numbers, such as minutes.")
    if not pd.api.types.is_numeric_dtype(values):
        values = labels(frame, name).astype(object)
    read = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    is_read = ~np.isnan(read) if may_be_infinite else np.isfinite(read)
    if (unread := ~is_read & values.notna().to_numpy()).any():
        raise InputError(f"{name} must hold numbers, but it holds {values[unread].tolist()[0]!r}. Recode it.")
    return read


def labels(frame: pd.DataFrame, name: str) -> pd.Series:
    """As categories. Blank text is missing."""
    values = column(frame, name).astype("category")
    blank = [level for level in values.cat.categories if isinstance(level, str) and not level.strip()]
    return values.cat.remove_categories(blank) if blank else values


def groups(
    frame: pd.DataFrame, name: str, reference: Hashable, levels: Iterable[Hashable] | None = None
) -> tuple[pd.Series, Comparison]:
    """Each row's group, and which are compared. By default that is all of them."""
    values = labels(frame, name)
    comparison = Comparison.of(values, reference, None if levels is None else as_list(levels))
    refuse_many_groups(name, comparison.groups)
    if unknown := [level for level in comparison.levels if level not in values.cat.categories]:
        raise InputError(f"levels: no row's {name} is {unknown[0]!r}. Correct it.")
    return values, comparison


def refuse_many_groups(name: str, levels: Sequence[Hashable]) -> None:
    if len(levels) > MAX_GROUPS:
        raise InputError(f"{name} has {len(levels):,} groups, and the limit is {MAX_GROUPS}. Pool some.")


def rows_of(groups: pd.Series, level: Hashable, among: Bools) -> Ints:
    """The positions of one group's rows."""
    return np.flatnonzero((groups == level).to_numpy() & among)


def cluster_codes(frame: pd.DataFrame, name: str | None) -> Ints | None:
    """Rows without a label make one cluster, which errs toward wider intervals."""
    if name is None:
        return None
    values = column(frame, name)
    if values.dtype.kind in "iu" and not values.hasnans and len(values) and 0 <= values.min() <= values.max() < 2**24:
        return values.to_numpy(np.intp)
    return labels(frame, name).cat.codes.to_numpy(np.intp) + 1


def covariate_frame(
    frame: pd.DataFrame, names: str | Sequence[str], *, never: Iterable[str] = (), max_levels: int = MAX_LEVELS
) -> pd.DataFrame:
    """Numbers and flags stay as they are, and text becomes categories. `never` names the group and the outcome."""
    names = list(dict.fromkeys(as_list(names)))
    if not names:
        raise InputError("covariates: name at least one column.")
    refuse_as_covariates(names, never)
    return pd.DataFrame({name: _covariate(frame, name, max_levels).array for name in names}, copy=False)


def refuse_as_covariates(names: str | Sequence[str], never: Iterable[str]) -> None:
    if misplaced := [name for name in never if name in as_list(names)]:
        raise InputError(f"covariates: {misplaced[0]} is being compared, so it cannot be adjusted for. Leave it out.")


def as_list(names: Hashable | Iterable[Hashable]) -> list:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _covariate(frame: pd.DataFrame, name: str, max_levels: int) -> pd.Series:
    values = column(frame, name)
    if values.dtype == object and pd.api.types.infer_dtype(values) in _NUMBERS:
        values = pd.to_numeric(values).astype(float)
    if values.dtype.kind in "mM":
        raise InputError(f"covariates: {name} holds times or dates. Give parts of them, such as the month or hour.")
    if pd.api.types.is_numeric_dtype(values):
        if values.dtype.kind == "f" and np.isinf(values).any():
            raise InputError(f"covariates: {name} holds an infinite number. Recode it.")
        return values
    values = labels(frame, name)
    if len(values.cat.categories) > max_levels and (count := values.nunique()) > max_levels:
        raise InputError(f"covariates: {name} has {count:,} values, and the limit is {max_levels:,}. Pool some.")
    return values
