"""Someone who holds only a run's output folder, and tries to work out the counts that it hides.

The reader is given more than a real one would have: what each figure counts, which combinations of traits occur at all,
and, where a number turns out to be a fraction, which set of people its denominator is.
"""

import csv
import io
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import LinearConstraint, milp

SMALL = range(1, 10)


@dataclass(frozen=True)
class Meanings:
    """What figures count, as conditions on people's traits. A condition may use an estimate's `by`, in braces.

    `rates` gives an id's denominator and numerator, and `totals` what its value counts. `sizes` gives what its `n`
    counts. `cells` is keyed by a table, the start of a row and a column, and `rounded` likewise for counts given to the
    nearest 10. The `ignored` keys of `by` are no traits.
    """

    rates: Mapping[str, tuple[str, str]]
    totals: Mapping[str, str] = field(default_factory=dict)
    sizes: Mapping[str, str] = field(default_factory=dict)
    cells: Mapping[tuple[str, str, str], str] = field(default_factory=dict)
    rounded: Mapping[tuple[str, str, str], str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()


class Reader:
    """`folder` is a path, in a zip or not. `people` has only traits, and serves to mark the reader's answers."""

    def __init__(self, folder, people, meanings):
        self.meanings = meanings
        self.kinds = people.value_counts(dropna=False).reset_index().assign(everyone=True)
        self.truth = self.kinds.pop("count").to_numpy()
        self.estimates = json.loads((folder / "results.json").read_text(encoding="utf-8"))["estimates"]
        self.document = json.loads((folder / "document.json").read_text(encoding="utf-8"))
        self.tables = {
            path.stem: list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))
            for path in (folder / "tables").iterdir()
        }
        self.known, self.bounded, self.hidden = [], [], {}
        self._read_estimates()
        self._read_tables()

    def recovered(self):
        """For each method in turn, the hidden small counts that it is the first to pin down."""
        found = {"subtraction": {name for name, people in self.hidden.items() if self._follows(people)}}
        self._reconstruct_fractions()
        found["fractions"] = {name for name, people in self.hidden.items() if self._follows(people)}
        found["fractions"] -= found["subtraction"]
        rest = self.hidden.keys() - found["subtraction"] - found["fractions"]
        found["integer program"] = {name for name in rest if self._is_pinned(self.hidden[name])}
        return {method: sorted(names) for method, names in found.items() if names}

    def _count(self, people):
        return int(self.truth[people].sum())

    def meeting(self, condition, by):
        people = self.kinds.eval(condition.format(**by)).to_numpy(bool)
        for trait in by.keys() & set(self.kinds):
            if trait not in self.meanings.ignored:
                people = people & (self.kinds[trait].astype(str) == by[trait]).to_numpy()
        return people

    def _learn(self, people, count, source):
        assert self._count(people) == count, f"The reader misunderstands {source}."
        self.known.append(people)

    def _read_estimates(self):
        for entry in self.estimates:
            id, by, name = entry["id"], entry["by"], f"{entry['id']} {entry['by']}"
            if not by.keys() <= {*self.kinds, *self.meanings.ignored}:
                continue
            figures = {}
            if id in self.meanings.rates:
                among, hits = (self.meeting(condition, by) for condition in self.meanings.rates[id])
                figures = {"n": among, "count": among & hits, "misses": among & ~hits}
            elif id in self.meanings.totals:
                figures = {"value": self.meeting(self.meanings.totals[id], by)}
            elif id in self.meanings.sizes:
                figures = {"n": self.meeting(self.meanings.sizes[id], by)}
            for part, people in figures.items():
                if entry.get(part) is not None:
                    self._learn(people, entry[part], name)
                elif entry.get("status") == "suppressed" and self._count(people) in SMALL:
                    self.hidden[f"{name}: {part}"] = people
            # A group that is listed has someone in it.
            size = figures.get("n", figures.get("value"))
            if size is not None and self._count(size):
                self.bounded.append((size, 1, np.inf))

    def _read_tables(self):
        for place, condition in {**self.meanings.cells, **self.meanings.rounded}.items():
            table, start, column = place
            for row in self.tables.get(table, []):
                if start in "|".join(row.values()) and row.get(column):
                    people, count = self.meeting(condition, {}), abs(int(row[column].removeprefix("under ")))
                    if row[column].startswith("under "):
                        self.bounded.append((people, 1, count - 1))
                    elif place in self.meanings.cells:
                        self._learn(people, count, place)
                    else:
                        self.bounded.append((people, 1 if count == 10 else count - 5, count + 5))

    def _numbers(self):
        """Every number in the folder's data, with the traits of the estimate that it belongs to."""
        for entry in self.estimates:
            # A rate that is given with its counts has no more to tell.
            parts = ("low", "high") if "count" in entry else ("value", "low", "high")
            yield from ((entry[part], entry["by"]) for part in parts if entry[part])
        in_results = {entry[part] for entry in self.estimates for part in ("value", "low", "high")}
        records = [*self.tables.values(), *self.document["records"].values()]
        cells = {cell for table in records for row in table for cell in row.values()}
        numbers = pd.to_numeric(pd.Series([*cells], dtype=object), errors="coerce").dropna()
        yield from ((number, {}) for number in set(numbers) - in_results)

    def _reconstruct_fractions(self):
        candidates = {}
        for number, by in self._numbers():
            if denominator := _denominator(number):
                traits = tuple((trait, level) for trait, level in by.items() if trait in self.kinds)
                if traits not in candidates:
                    candidates[traits] = list(self._denominators(dict(traits)))
                fitting = [(size, sets) for size, sets in candidates[traits] if size and size % denominator == 0]
                # Where a published count explains the denominator, that another fits too is only chance.
                if not any(all(map(self._follows, sets)) and size <= 4 * denominator for size, sets in fitting):
                    # A fraction in its lowest terms may have lost a small factor.
                    self.known += [people for size, sets in fitting if size <= 4 * denominator for people in sets]

    def _denominators(self, by):
        """What a mean, a difference of means or an AUC of these people could be a fraction over."""
        conditions = {"everyone", *self.meanings.sizes.values(), *(own for own, _ in self.meanings.rates.values())}
        conditions = [condition for condition in conditions if "{" not in condition]
        outcomes = [self.meeting(own, {}) for _, own in self.meanings.rates.values() if "{" not in own]
        groups = [by, by | {"race": "white"}] if "race" in by else [by]
        for condition in conditions:
            sides = [self.meeting(condition, group) for group in groups]
            for chosen in (True, *outcomes, *(~outcome for outcome in outcomes)):
                parts = [side & chosen for side in sides]
                yield self._count(parts[0]), parts[:1]
                for pair in combinations(parts, 2):
                    yield math.prod(map(self._count, pair)), list(pair)
            for outcome in outcomes:
                pair = [sides[0] & outcome, sides[0] & ~outcome]
                yield 2 * math.prod(map(self._count, pair)), pair

    def _follows(self, people):
        known = np.unique(np.array(self.known, float), axis=0).T
        return np.allclose(known @ np.linalg.lstsq(known, people.astype(float))[0], people, atol=1e-7)

    def _is_pinned(self, people):
        known, count = np.unique(np.array(self.known, float), axis=0), self._count(people)
        sets, lows, highs = zip(*self.bounded, strict=True)
        facts = [
            LinearConstraint(known, known @ self.truth, known @ self.truth),
            LinearConstraint(np.array(sets, float), lows, highs),
        ]
        otherwise = (LinearConstraint(1.0 * people, *ends) for ends in ((count + 1, np.inf), (0, count - 1)))
        return not any(
            milp(np.zeros(len(people)), constraints=[*facts, other], integrality=1).success for other in otherwise
        )


def _denominator(number):
    """Of the fraction that the number surely is. One that ends within six digits could be any rounded number."""
    if float(f"{number:.6g}") == number:
        return None
    error = 1e-9 * abs(number)
    fraction = Fraction(number).limit_denominator(max(1, int(math.sqrt(0.01 / error))))
    return fraction.denominator if fraction.denominator >= 10 and abs(fraction - number) <= error else None
