"""The study, in the order of Goel, Rao and Shroff (2016), "Precinct or prejudice?"."""

from functools import partial

import pandas as pd

from core.report.estimates import Estimates
from core.report.phrases import year_ranges
from core.risk.recipes import default_recipe, published_recipe
from core.run.parallel import Workers
from studies._shared.runner import Analysis
from studies.stop_frisk.options import Options
from studies.stop_frisk.report import compose
from studies.stop_frisk.sample import WEAPONS, select_sample
from studies.stop_frisk.sections.context import describe_run
from studies.stop_frisk.sources import load_records
from studies.stop_frisk.steps import disparities, efficiency, hit_rates, model_checks
from studies.stop_frisk.steps.scoring import Scored, score_stops
from studies.stop_frisk.years import choose_years


def analyse(options: Options, workers: Workers) -> Analysis:
    results, seed = Estimates(), options.seed

    # 2. Data and methods
    records, inputs = load_records(options, workers)
    years = choose_years(options, records.forms)
    workers.progress(f"Reporting on {years}. --train and --test choose the years.", 0, 0)
    sample = select_sample(records, WEAPONS, years, options.as_published, seed)
    model = options.model_name
    recipe = published_recipe(model) if options.as_published else default_recipe(model, len(sample.training))
    scored = score_stops(sample, recipe, seed, workers)

    # 3.1 Assessing reasonable suspicion
    hit_rates.observed_hit_rates(results, scored.test)
    hit_rates.low_chance_stops(results, scored, hit_rates.LOW_CHANCES)
    hit_rates.risk_distribution(results, scored)

    # 3.2 Heterogeneity in hit rate by location, and 3.3 Testing for racial discrimination
    as_white = disparities.predict_as_white(scored, workers)
    disparities.compare_within_areas(results, scored, seed)
    disparities.similarly_situated_as_in_paper(results, scored, as_white)
    disparities.similarly_situated_doubly_robust(results, scored, as_white, seed, workers)
    disparities.public_housing(results, scored, as_white, workers)

    # 3.4 Improving stop efficiency
    efficiency.recovery(results, scored.test, scored.risk, seed)
    efficiency.who_is_stopped(results, scored.test, scored.risk)

    # Appendix A. The finest tables come last, since suppression gives way to earlier ones.
    model_checks.describe_selection(results, scored)
    model_checks.check_model(results, scored)
    disparities.describe_areas(results, scored, as_white)

    resolved = {"train": year_ranges(years.train), "test": year_ranges(years.test), "model": model}
    context = describe_run(options, records, years, scored)
    return Analysis(results, partial(compose, context), _rows(scored), inputs, resolved)


def _rows(scored: Scored) -> pd.DataFrame:
    stops = scored.test.frame
    rows = stops[["year", "precinct", "serial", "date", "race", "location"]].astype({"serial": "Int64"})
    return rows.assign(weapon_found=stops["hit"].astype(int), risk=scored.risk)
