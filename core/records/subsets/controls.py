"""The compared field is never among the controls. Adjusting for it would leave nothing to compare."""

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.roles import ROLES

_SAME_FACT = (
    {"race", "hispanic"},
    {"age_group", "age", "youngest", "oldest"},
    {"began", "radio_run", "call_for_service", "witness_on_scene"},
    {"district", "precinct"},
    {"year", "month"},
)
# If a control happens to part these groups fully, they have no like stops. That must be said, and not adjusted away.
OF_THE_PERSON = ("race", "hispanic", "sex", "age_group", "limited_english", "disability")
_ERRORS_LEFT = 0.05
_STOPS_A_LEVEL = 5
_MAX_GRID_SIDE = 32


def without_the_compared(controls: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """`groups` has the same rows, and the compared field's name."""
    return controls[[name for name, control in controls.items() if not restates(control, groups)]]


def restates(control: pd.Series, groups: pd.Series) -> bool:
    """Whether it is the compared field, perhaps more finely or coarsely, as a role is to the column that it is from."""
    names = {str(column.name).lower().removesuffix(" (column)") for column in (control, groups)}
    if len(names) == 1 or any(names <= same for same in _SAME_FACT):
        return True
    if groups.name in OF_THE_PERSON and control.name in ROLES:
        return False
    both = (control.notna() & groups.notna()).to_numpy()
    first, second = (pd.factorize(column[both])[0] for column in (control, groups))
    if groups.name in OF_THE_PERSON:
        return _determines(first, second) and _determines(second, first)
    return _determines(first, second) or _determines(second, first)


def go_with_the_groups(controls: pd.DataFrame, groups: pd.Series) -> bool:
    """Whether these controls mostly tell the groups apart, as coordinates do districts, or officers their units."""
    if groups.name in OF_THE_PERSON:
        return False
    known = controls[controls.notna().all(axis=1) & groups.notna()]
    side = min(_MAX_GRID_SIDE, max(1, int(np.sqrt(len(known) / (4 * _STOPS_A_LEVEL)))))
    cells = [np.ceil(side * c.rank(pct=True)) if c.dtype.kind == "f" else c for _, c in known.items()]
    codes = known.groupby(cells, observed=True).ngroup().to_numpy()
    return _determines(codes, pd.factorize(groups[known.index])[0], errors_left=0.5)


def _determines(known: Ints, guessed: Ints, errors_left: float = _ERRORS_LEFT) -> bool:
    """Whether knowing the one all but ends the errors in guessing the other by its commonest value."""
    if not len(known) or len(known) < _STOPS_A_LEVEL * (known.max() + 1):
        return False
    errors_without = len(guessed) - np.bincount(guessed).max()
    pairs = pd.DataFrame({"known": known, "guessed": guessed}).value_counts(sort=False)
    errors_with = len(guessed) - pairs.groupby("known").max().sum()
    return bool(errors_with < errors_left * errors_without)
