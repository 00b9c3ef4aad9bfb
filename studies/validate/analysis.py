"""Run the scenarios, and judge each rate against its nominal level."""

from collections.abc import Sequence
from functools import partial
from itertools import batched

import numpy as np
import pandas as pd
from scipy.stats import binom

from core.analysis.estimates import Estimate, Estimates
from core.analysis.findings import Test, verdicts
from core.errors import InputError
from core.report.chapters import read_chapter
from core.run.frames import copy_on_write
from core.run.manifest import describe_input
from core.run.parallel import Workers
from core.run.seeds import child_seed
from core.uncertainty import Interval, mean_interval, wilson
from studies._shared.options import split
from studies._shared.runner import Analysed
from studies.monitor.context import scope_of
from studies.monitor.own_error_rates import FINGERPRINT, fingerprint
from studies.monitor.sources import load_sources
from studies.validate import own_records
from studies.validate.fingerprints import study_fingerprint
from studies.validate.metrics import BIAS, COVERAGE, LEVELS, METRICS, MISSES_ITS_LEVEL, STUDY_FINGERPRINT, WIDTH
from studies.validate.options import Options
from studies.validate.own_records import report as own_report
from studies.validate.own_records.filing import file_report
from studies.validate.report import compose
from studies.validate.scenarios import SCENARIOS, Scenario

_REPLICATES, _REPLICATES_ON_RECORDS = 400, 200
_REPLICATES_A_TASK = 20
_NOMINAL_ERROR_RATE = 0.05


def analyse(options: Options, workers: Workers) -> Analysed:
    return _on_records(options, workers) if options.files else _on_simulated_departments(options, workers)


def _on_records(options: Options, workers: Workers) -> Analysed:
    sources = load_sources(options, workers)
    filing = file_report(sources, options, workers)
    workers.progress("Fitting the models that outcomes are redrawn from", 0, 0)
    possible = own_records.scenarios_for(filing)
    if not possible:
        raise InputError(
            "A report on these records makes no adjusted test, so it has no error rate to measure. Run plainview "
            "monitor on them to see what its analyses need."
        )
    wanted, results = _wanted(options, possible), Estimates(metrics=METRICS)
    scenarios = [scenario for scenario in possible if scenario.name.startswith(wanted)]
    replicates = options.replicates or _REPLICATES_ON_RECORDS
    for scenario in scenarios:
        _measure(results, scenario, replicates=replicates, seed=options.seed, workers=workers)
    _judge(results, scenarios)
    scope, records = scope_of(filing.sample, sources.records.kind), sources.records
    return Analysed(
        results,
        partial(own_report.compose, scenarios, scope, records.simulated),
        rows=pd.DataFrame,
        inputs=sources.inputs,
        resolved_options={"replicates": replicates, FINGERPRINT: fingerprint(records)},
    )


def _wanted(options: Options, scenarios: Sequence[Scenario]) -> tuple[str, ...]:
    wanted = tuple(split(options.scenarios)) or ("",)
    if unknown := [start for start in wanted if not any(s.name.startswith(start) for s in scenarios)]:
        raise InputError(
            f"--scenarios: none starts with {unknown[0]!r}. They are {', '.join(s.name for s in scenarios)}."
        )
    return wanted


def _on_simulated_departments(options: Options, workers: Workers) -> Analysed:
    wanted, replicates = _wanted(options, SCENARIOS), options.replicates or _REPLICATES
    chapters = [read_chapter(folder, "") for folder in options.reuse]
    earlier = {name: rates for chapter in chapters for name, rates in chapter.estimates.split_by("scenario").items()}
    scenarios, results = [], Estimates(metrics=METRICS)
    for scenario in SCENARIOS:
        if scenario.name.startswith(wanted):
            _measure(results, scenario, replicates=replicates, seed=options.seed, workers=workers)
            study = scenario.name.partition("/")[0]
            results.add(STUDY_FINGERPRINT.id, {"scenario": scenario.name}, study_fingerprint(study))
        elif scenario.name in earlier:
            # The verdicts are given anew, since they are corrected together.
            rates = earlier[scenario.name]
            results.include(rates.like(e for e in rates if e.id != MISSES_ITS_LEVEL.id), scenario=scenario.name)
        else:
            continue
        scenarios.append(scenario)
    _judge(results, scenarios)
    inputs = [describe_input(path, "earlier run") for chapter in chapters for path in chapter.files]
    return Analysed(
        results,
        partial(compose, scenarios),
        rows=pd.DataFrame,
        inputs=inputs,
        resolved_options={"replicates": replicates},
    )


def _measure(results: Estimates, scenario: Scenario, *, replicates: int, seed: int, workers: Workers) -> None:
    seeds = [child_seed(seed, scenario.name, number) for number in range(max(2, round(scenario.share * replicates)))]
    # A scenario of records has to bring them along. Any worker knows the others by name.
    known_as = scenario.name if scenario in SCENARIOS else scenario
    tasks = [(known_as, list(batch)) for batch in batched(seeds, _REPLICATES_A_TASK, strict=False)]
    trials = pd.concat(workers.map(_trials, tasks, f"Simulating {scenario.name}", resume=True, spread=True))
    for (claim, of, measure), column in trials.items():
        values, by = column.dropna().to_numpy(), {"scenario": scenario.name, "claim": claim, "of": of}
        results.add(measure, by, _mean(measure, values), n=len(values))


def _trials(task: tuple[Scenario | str, list[int]]) -> pd.DataFrame:
    known_as, seeds = task
    scenario = next(s for s in SCENARIOS if s.name == known_as) if isinstance(known_as, str) else known_as
    with copy_on_write():
        return pd.DataFrame([scenario.trial(seed).values for seed in seeds], dtype=float)


def _mean(measure: str, values: np.ndarray) -> Interval:
    if len(values) and measure not in (WIDTH.id, BIAS.id):
        # A mean of shares varies no more than a proportion does, so Wilson's interval serves for both.
        return wilson(float(values.mean()), len(values))
    return mean_interval(values)


def _judge(results: Estimates, scenarios: list[Scenario]) -> None:
    """Tests every rate whose assumptions hold against its nominal level, and corrects the tests together."""
    broken = {scenario.name: scenario.broken for scenario in scenarios}
    tests = [
        Test(rate.id, rate.by, p_value=_chance_of_so_many_errors(rate), direction=1)
        for rate in results
        if results.metrics[rate.id].family is LEVELS and rate.n and rate.by["claim"] not in broken[rate.by["scenario"]]
    ]
    for verdict in verdicts(tests, LEVELS):
        results.add(MISSES_ITS_LEVEL.id, verdict.test.by, verdict.finding)


def _chance_of_so_many_errors(rate: Estimate) -> float:
    """A one-sided binomial test."""
    assert rate.n
    share = 1 - rate.interval.value if rate.id == COVERAGE.id else rate.interval.value
    return float(binom.sf(round(rate.n * share) - 1, rate.n, _NOMINAL_ERROR_RATE))
