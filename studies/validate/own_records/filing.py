"""The report that the real records give, from which every replicate starts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.analysis.estimates import Estimates
from core.analysis.findings import Test
from core.arrays import Floats
from core.run.parallel import Workers
from core.run.seeds import child_seed
from core.simulate.plasmode import fitted_chances
from studies.monitor import analyses
from studies.monitor.analysis import estimate
from studies.monitor.controls import COORDINATES
from studies.monitor.findings import TREATMENT, add_findings
from studies.monitor.options import Options
from studies.monitor.pseudonyms import Pseudonyms
from studies.monitor.sample import Sample
from studies.monitor.sources import Sources
from studies.monitor.work import Work

# Replicates are never written out, so officers need no secret key.
PSEUDONYMS = Pseudonyms(b"replicates")


@dataclass(frozen=True)
class Filing:
    """`tests` are the real report's tests of treatment. `missable` has the gap among like stops that it says could
    have been missed, by measure and group.
    """

    sample: Sample
    options: Options
    tests: Sequence[Test]
    missable: Mapping[tuple[str, str], float]

    def has_tested(self, of: str, **by: str) -> bool:
        return any(test.of == of and test.by == by for test in self.tests)

    def fields(self, *, officer: bool, left_out: Collection[str] = ()) -> pd.DataFrame:
        """All that the records say of a stop's circumstances, and nothing of its group."""
        sample = self.sample
        further = sample.stops.filter([*COORDINATES, "minute", *(["officer"] if officer else [])])
        controls = pd.concat([*sample.controls.values(), further[[]]], axis=1)
        fields = pd.concat([controls.drop(columns=[*COORDINATES, "officer"], errors="ignore"), further], axis=1)
        return fields.drop(columns=list(left_out), errors="ignore")

    def chances(self, fields: pd.DataFrame, flags: pd.arrays.BooleanArray, learner: str = "boosted") -> Floats:
        return fitted_chances(fields, flags, learner=learner, seed=child_seed(self.options.seed, "truth", learner))

    def work_on(self, **changes: object) -> Work:
        """A fresh start, on the sample with these parts of it changed."""
        sample = replace(self.sample, _gaps={}, **changes)  # type: ignore[arg-type]
        results = Estimates(metrics=analyses.metrics())
        return Work(sample, self.options, results, pseudonyms=PSEUDONYMS, only_what_is_tested=True)

    def conclude(self, work: Work) -> None:
        """Adds the findings. The real report's tests that were not made again count in the correction too, as tests
        that found nothing.
        """
        made = [(test.of, test.by) for test in work.tests]
        others = [replace(test, p_value=1.0) for test in self.tests if (test.of, test.by) not in made]
        add_findings(work.results, [*work.tests, *others])


def file_report(sources: Sources, options: Options, workers: Workers) -> Filing:
    work, _ = estimate(
        sources, options, PSEUDONYMS, workers, skipped=("integrity", "maps", "sex_and_age"), only_what_is_tested=True
    )
    column = work.groups.column
    tests = [replace(test, cells=()) for test in work.tests if work.results.metrics[test.of].family == TREATMENT]
    sizes = work.results.select("detectable", "measure", column, of="adjusted_difference")
    missable = {(size.by["measure"], size.by[column]): size.value for size in sizes if size.value}
    return Filing(replace(work.sample, _gaps={}), options, tests, missable)


def drawn(chances: Floats, missing: np.ndarray, random: np.random.Generator) -> pd.arrays.BooleanArray:
    return pd.arrays.BooleanArray(random.random(len(chances)) < chances, missing.copy())


def with_outcomes(sample: Sample, chances: Mapping[str, Floats], random: np.random.Generator) -> pd.DataFrame:
    """The stops with these flags redrawn. One that was not recorded stays missing."""
    stops = sample.stops
    flags = {name: drawn(chance, stops[name].isna().to_numpy(), random) for name, chance in chances.items()}
    if "discretionary" in flags:  # searches that were no choice stay as they were
        flags["searched"] = (stops["searched"] & ~stops["discretionary"].fillna(False)).array | flags["discretionary"]
    return stops.assign(**flags)
