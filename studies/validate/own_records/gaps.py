"""Like stops and the outcome test. Groups stay real, and outcomes come from models that cannot see them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from core.analysis.findings import Test, verdicts
from core.arrays import Floats
from core.disparity.adjusted_gaps import Counterparts
from core.simulate.plasmode import LEARNERS
from studies.monitor.analyses import finds, outcomes
from studies.monitor.analyses.like_stops import ladder
from studies.monitor.findings import TREATMENT
from studies.monitor.work import Work
from studies.validate.own_records.filing import Filing, drawn, with_outcomes
from studies.validate.scenarios import Scenario
from studies.validate.scores import Scores

ANY_GAP = "Any finding that a group is treated differently"
LIKE_STOPS, OUTCOME_TEST = "adjusted_difference", "outcome_test"

type Chances = Mapping[str, Floats]


def scenarios(filing: Filing) -> list[Scenario]:
    if not filing.missable:
        return []

    @cache
    def chances(learner: str) -> tuple[Chances, Chances]:
        """Of each choice, and of each kind of find."""
        sample, fields = filing.sample, filing.fields(officer=True)
        hits = {measure.flag: measure for measure in reversed(sample.measures) if measure.among}
        of_choices, of_finds = (
            {measure.flag: filing.chances(fields, sample.outcome(measure), learner) for measure in measures}
            for measures in (sample.choices, hits.values())
        )
        return of_choices, of_finds

    counterparts = ladder.top_counterparts(filing.sample)
    fair = [
        Scenario(
            f"records/fair-{learner}",
            f"No group is treated differently. Outcomes follow the recorded fields, as {model} finds that they do",
            partial(_fair_trial, filing, counterparts, *chances(learner)),
        )
        for learner, model in zip(LEARNERS, ("a boosted model", "a random forest"), strict=True)
    ]
    about = "As in fair-boosted, but each group has a gap of the size that the report says could have been missed"
    planted = partial(_planted_trial, filing, counterparts, chances("boosted")[0])
    return [*fair, Scenario("records/planted-gaps", about, planted)]


def _fair_trial(
    filing: Filing, counterparts: Counterparts, of_choices: Chances, of_finds: Chances, seed: int
) -> Scores:
    random, scores = np.random.default_rng(seed), Scores()
    stops = with_outcomes(filing.sample, of_choices, random)
    for flag, chances in of_finds.items():
        missing = np.zeros(len(stops), bool)
        if flag == "weapon_found" and filing.sample.finds_need_a_search:
            missing = ~stops["searched"].to_numpy(bool, na_value=False)
        stops[flag] = drawn(chances, missing, random)
    work = filing.work_on(stops=stops)
    outcomes.estimate(work)
    ladder.estimate_top_rung(work, counterparts)
    finds.estimate(work)
    filing.conclude(work)
    for measure, level in filing.missable:
        by, name = {"measure": measure, **work.groups.by(level)}, _name(work, measure, level)
        scores.interval(f"Gap in {name}", work.results.get(LIKE_STOPS, **by, adjusted_for=_last_rung(work)), 0)
        scores.finding(f"Finding on {name}", LIKE_STOPS, work.results.get("finding", of=LIKE_STOPS, **by).value, 0)
    found = {e.by["of"] for e in work.results if e.id == "finding" and e.value}
    if any(test.of == OUTCOME_TEST for test in filing.tests):
        scores.finding("Any finding by the outcome test", OUTCOME_TEST, OUTCOME_TEST in found, 0)
    scores.finding(ANY_GAP, "finding", bool(found & {LIKE_STOPS, OUTCOME_TEST}), 0)
    return scores


def _planted_trial(filing: Filing, counterparts: Counterparts, of_choices: Chances, seed: int) -> Scores:
    sample, scores = filing.sample, Scores()
    flags = {measure.id: measure.flag for measure in sample.choices}
    chances, truths = dict(of_choices), {}
    for (measure, level), size in filing.missable.items():
        in_group, fair = (sample.group == level).to_numpy(), of_choices[flags[measure]]
        # Toward a half, so that the gap fits between 0 and 1.
        room, sign = (1 - fair, 1) if fair[in_group].mean() < 0.5 else (fair, -1)
        added = sign * min(1, size / room[in_group].mean()) * room
        chances[flags[measure]] = chances[flags[measure]] + added * in_group
        truths[measure, level] = added[in_group].mean()
    work = filing.work_on(stops=with_outcomes(sample, chances, np.random.default_rng(seed)))
    outcomes.estimate(work)
    ladder.estimate_top_rung(work, counterparts)
    for (measure, level), truth in truths.items():
        by, name = {"measure": measure, **work.groups.by(level)}, _name(work, measure, level)
        scores.interval(f"Gap in {name}", work.results.get(LIKE_STOPS, **by, adjusted_for=_last_rung(work)), truth)
        test = next((test for test in work.tests if test.of == LIKE_STOPS and test.by == by), None)
        scores.finding(f"Finding on {name}", LIKE_STOPS, _in_the_real_report(filing, test) if test else 0, truth)
    return scores


def _in_the_real_report(filing: Filing, test: Test) -> int:
    """Its finding, were it the only test to change. The other planted gaps would make the correction more lenient."""
    others = [other for other in filing.tests if (other.of, other.by) != (test.of, test.by)]
    return verdicts([replace(test, cells=()), *others], TREATMENT)[0].finding


def _name(work: Work, measure_id: str, level: str) -> str:
    measure = next(measure for measure in work.sample.choices if measure.id == measure_id)
    return f"{measure.name.lower()} among like stops, for {work.groups.people(level)}"


def _last_rung(work: Work) -> str:
    return list(work.sample.controls)[-1]
