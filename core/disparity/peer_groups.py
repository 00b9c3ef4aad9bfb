"""Each officer or district against peers, from a frame."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from core.analysis.corrections import FALSE_DISCOVERY_RATE, q_values
from core.disparity.peers import Expectations, Standing
from core.estimators import columns
from core.estimators.result import Result
from core.report.charts import Axis, Chart, Guide, Series
from core.uncertainty import wilson

_ODDS_RATIO = ["odds_ratio", "odds_ratio_low", "odds_ratio_high"]


@dataclass(frozen=True, repr=False)
class PeerComparison(Result):
    """Each unit's standing on its `rates`, and on its own `gaps` if a group was named. Tables are by its name."""

    outcome: str
    rates: Standing
    gaps: Standing

    @property
    def units(self) -> pd.DataFrame:
        """Each unit's `stops`, `hits`, `expected` hits, `p_value` and shrunken `odds_ratio`."""
        return self.rates.table

    def to_frame(self) -> pd.DataFrame:
        units = self.units.sort_values("p_value", kind="stable")
        rows = [
            (unit.Index, *astuple(wilson(unit.hits / unit.stops, unit.stops)), unit.stops, unit.hits)
            for unit in units.itertuples()
        ]
        table = pd.DataFrame(rows, columns=["unit", "value", "low", "high", "n", "count"])
        return _with_tests(table.assign(expected=(units["expected"] / units["stops"]).to_numpy()), units)

    def gaps_frame(self) -> pd.DataFrame:
        """Each unit's rate for the group and for the reference, and the peers' in like stops. The `odds_ratio` is the
        unit's own between the two, over the peers'.
        """
        units = self.gaps.table.sort_values("p_value", kind="stable")
        rates = {
            f"{side}_{name}": (units[f"{side}_{count}"] / units[f"{side}_stops"]).to_numpy()
            for name, count in (("rate", "hits"), ("expected", "expected"))
            for side in ("group", "reference")
        }
        return _with_tests(pd.DataFrame({"unit": units.index.tolist(), **rates}), units)

    def chart(self) -> Chart:
        table = self.to_frame()
        series = [
            Series(name, part["expected"].tolist(), part["value"].tolist(), style, joined=False)
            for style, (name, part) in enumerate(
                [("Not flagged", table[~table["flagged"]]), ("Flagged", table[table["flagged"]])], 1
            )
        ]
        title = f"Rate of {self.outcome}, against peers"
        return Chart(title, Axis("Peers' rate in like stops"), Axis("The unit's rate"), series, [Guide()])


def peer_comparison(
    frame: pd.DataFrame,
    *,
    outcome: str,
    unit: str,
    covariates: Sequence[str],
    alike_in: Sequence[str] = (),
    in_group: str | None = None,
    either_way: bool = True,
    within_units: Sequence[str] = (),
) -> PeerComparison:
    """Whether any officer or district has the outcome more often than peers do in like stops.

        expected = mean, over the unit's stops, of the chance from a logit with interactions, fitted without the unit
        p_value  = P(at least the unit's count), if its log odds depart from the expected by Normal(m, s^2)

    Peers differ for innocent reasons that no record shows, and s, estimated from the others, allows for that. A unit
    is `flagged` by Benjamini and Hochberg's rule at 5%. One with under 50 stops has no row, and the table is empty
    unless six can be compared. `odds_ratio` is the unit's odds over its peers', shrunken for its noise.

    Parameters
    ----------
    frame : a row for each person stopped. One that lacks its outcome is not counted, and one without a unit is a peer.
    outcome : the column of yes and no, True and False, or 1 and 0.
    unit : the column of officers or districts.
    covariates : the columns to adjust for. Text and categories get a term for each value, and numbers one slope.
    alike_in : columns, such as the district. Four fifths of a unit's stops must match 20 of others' on each.
    in_group : a column that is yes for a group, no for its reference, and missing for anyone else. `.gaps_frame()` then
        tests whether a unit's own gap between the two is wider than its peers'. It needs 20 stops of each.
    either_way : if False, a gap is tested only where the group's rate is the higher.
    within_units : further columns that gaps alone are adjusted for, such as coordinates where the units are districts.

    Examples
    --------
    >>> rows = [(unit, n % 3, n < (80 if unit == 0 else 18 + unit)) for unit in range(12) for n in range(200)]
    >>> stops = pd.DataFrame(rows, columns=["officer", "shift", "searched"])
    >>> peers = peer_comparison(stops, outcome="searched", unit="officer", covariates=["shift"])
    >>> peers.to_frame().query("flagged")[["unit", "value", "expected"]].round(2)
       unit  value  expected
    0     0    0.4      0.12
    """
    hits, known = columns.yes_or_no(frame, outcome)
    units = columns.labels(frame, unit)
    x = columns.covariate_frame(frame, covariates, never=[unit, outcome])
    is_group = has_side = np.zeros(len(frame), bool)
    if in_group is not None:
        is_group, has_side = columns.yes_or_no(frame, in_group)
        x[in_group] = pd.Categorical.from_codes(np.where(has_side, is_group, -1), ["no", "yes"])
    kinds = [columns.labels(frame, name).cat.codes.to_numpy(np.intp)[known] + 1 for name in columns.as_list(alike_in)]
    expectations = Expectations(x[known], hits[known], units.cat.codes.to_numpy(np.intp)[known], kinds)
    rates = expectations.rates()
    if len(within_units) and in_group is not None:
        local = columns.covariate_frame(frame, within_units, never=[unit, outcome], max_levels=columns.MAX_OFFICERS)
        expectations = expectations.with_local_patterns(local[known])
    standings = rates, expectations.gaps(is_group[known], (has_side & ~is_group)[known], either_way=either_way)
    names = units.cat.categories
    return PeerComparison(outcome, *(replace(s, table=s.table.set_axis(names[s.table.index])) for s in standings))


def _with_tests(table: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    q_value = np.array(q_values(units["p_value"].tolist()))
    table = table.assign(p_value=units["p_value"].to_numpy(), q_value=q_value, flagged=q_value < FALSE_DISCOVERY_RATE)
    return table.join(units[_ODDS_RATIO].reset_index(drop=True))
