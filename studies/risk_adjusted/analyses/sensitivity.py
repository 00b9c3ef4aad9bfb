"""How far each disparity could move if the true risks differed from the estimated ones (figures A13 to A15)."""

from dataclasses import replace

import numpy as np

from core.analysis.estimates import Estimates
from core.analysis.metrics import GROUP, Discloses, Metric
from core.report.charts import Axis, Chart, Figure, Guide, Series
from core.report.document import Column, Row, Section, Table
from core.report.phrases import listed, points
from core.run.seeds import child_seed
from core.uncertainty import Interval
from studies.risk_adjusted.analyses.disparities import DISPARITY
from studies.risk_adjusted.context import Context
from studies.risk_adjusted.work import MODEL, Analysis, ModelWork

SHARES_OF_BENCHMARK = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.25)
_ENDS = ("low", "high")

METRICS = [
    Metric(
        id="benchmark_epsilon",
        definition="the mean absolute change in risk when the offence is omitted, or `--epsilon`",
        by=[(MODEL,)],
        discloses=Discloses.NOTHING,
    ),
    *(
        Metric(
            id=f"sensitivity_{end}",
            definition=f"the {end}est disparity found at that error in risk. Its interval is the band",
            by=[(MODEL, GROUP, "share_of_benchmark")],
            discloses=Discloses.COUNTS,
        )
        for end in _ENDS
    ),
    *(
        Metric(
            id=f"outer_bound_{end}",
            definition=f"the proved {bound} at the benchmark",
            by=[(MODEL, GROUP)],
            discloses=Discloses.COUNTS,
        )
        for end, bound in zip(_ENDS, ("floor", "ceiling"), strict=True)
    ),
    Metric(
        id="unbounded_epsilon",
        definition="the error in risk from which the bounds are infinite",
        by=[(MODEL,)],
        discloses=Discloses.NOTHING,
    ),
    Metric(
        id="erasing_epsilon",
        definition="the smallest error in risk found to bring the disparity to 0",
        by=[(MODEL, GROUP)],
        discloses=Discloses.COUNTS,
    ),
]


def estimate(work: ModelWork) -> None:
    benchmark = work.design.epsilon or _change_when_blinded(work)
    work.results.add("benchmark_epsilon", work.by(), benchmark)
    epsilons = benchmark * np.array(SHARES_OF_BENCHMARK)
    bounds = work.fit.regression.bounds(epsilons)
    work.results.add("unbounded_epsilon", work.by(), bounds.unbounded_from)
    bands = work.fit.regression.bands(epsilons, seed=child_seed(work.agency.seed, "bands"))
    for group in work.agency.compared:
        proved = bounds.outer(group, benchmark)
        for side, end in enumerate(_ENDS):
            for share, epsilon, band in zip(SHARES_OF_BENCHMARK, epsilons, bands[group][side], strict=True):
                bound = _moved_to(band, bounds.attained(group, epsilon)[side])
                work.add_comparison(f"sensitivity_{end}", group, bound, absent="unbounded", share_of_benchmark=share)
            work.add_comparison(f"outer_bound_{end}", group, proved[side], absent="unbounded")
        work.add_comparison("erasing_epsilon", group, bounds.erasing_epsilon(group))


def _change_when_blinded(work: ModelWork) -> float:
    """How far the risks move, on average, when the model loses the offence. With no model left, all are the mean."""
    risk, blinded = work.fit.risk, work.blinded
    if blinded is None or np.isnan(blinded.risk).any():
        return float(np.abs(risk - risk.mean()).mean())
    return float(np.abs(risk - blinded.risk).mean())


def _moved_to(band: Interval, bound: float) -> Interval:
    """The draws search more coarsely for their bounds, so their band lies around a slightly different one."""
    if not np.isfinite(bound):
        return Interval(bound)
    shift = bound - band.value
    return Interval(bound, band.low + shift, band.high + shift)


def sections(context: Context, results: Estimates) -> list[Section]:
    if not context.is_modelled:
        return []
    by_model = results.split_by(MODEL)
    pairs = [(group, model) for model in context.design.models for group in context.modelled(results)]
    rows: list[Row] = [
        [context.heading(group), context.model(model), *_figures_of(context, by_model[model], group)]
        for group, model in pairs
    ]
    headings = "Benchmark error, Lowest found, Highest found, Proved floor, Proved ceiling, Error that erases it"
    omitted = listed(
        dict.fromkeys("the " + name.replace("_", " ") for name in context.omitted[context.agency].values())
    )
    benchmark = "was given" if context.design.epsilon else f"is how far the risks move when the model omits {omitted}"
    table = Table(
        "sensitivity",
        "How far each linear estimate could move, in points, if the true risks were off by the benchmark on average. "
        f"The benchmark {benchmark}. Some possible risks give the lowest and the highest, and none can pass the floor "
        "or the ceiling. There is no bound where such errors could level each group's risks.",
        ["Group", "Model", *(Column(heading, points) for heading in headings.split(", "))],
        rows,
    )
    figure = Figure(
        "sensitivity",
        "The range of each estimate as the error in risk grows. The diamond is the estimate when the model omits "
        f"{omitted}. Where there is hatching, the bounds are infinite: such errors could give any estimate."
        f"{context.in_paper('figures A13 to A15')}",
        [_chart(context, by_model[model], group, model) for group, model in pairs],
    )
    return context.section([table, figure])


def _figures_of(context: Context, results: Estimates, group: str) -> Row:
    return [
        results.get("benchmark_epsilon"),
        *(context.get(results, f"sensitivity_{end}", group, share_of_benchmark=1.0) for end in _ENDS),
        *(context.get(results, id, group) for id in ("outer_bound_low", "outer_bound_high", "erasing_epsilon")),
    ]


def _chart(context: Context, results: Estimates, group: str, model: str) -> Chart:
    benchmark, unbounded = (
        results.get(id).interval.value / results.get("mean_risk").interval.value
        for id in ("benchmark_epsilon", "unbounded_epsilon")
    )
    x = [share * benchmark for share in SHARES_OF_BENCHMARK]
    lows, highs = (
        [bound.interval for bound in context.select(results, f"sensitivity_{end}", group, "share_of_benchmark")]
        for end in _ENDS
    )
    estimate = [lows[0].value] * len(x)
    blinded = context.get(results, "variant_disparity", group, variant="omit_offence").interval.value
    # Bounds grow without limit, and what matters is where they cross 0.
    reach = max(0.15, 3 * abs(np.nan_to_num(estimate[0])))
    # On their way to infinity, they are drawn as far as the edge of the chart.
    edges = [
        [sign * reach if at >= unbounded else end.value for at, end in zip(x, ends, strict=True)]
        for sign, ends in ((-1, lows), (1, highs))
    ]
    series = [
        Series("Estimate and bounds", np.minimum(x, unbounded).tolist(), estimate, low=edges[0], high=edges[1]),
        Series("95% band", x, [end.low for end in lows], style=1),
        Series("", x, [end.high for end in highs], style=1),
        Series("", [benchmark], [blinded], style=3, joined=False),
    ]
    guides = [Guide(y=0), Guide("Benchmark", x=benchmark, style=2)]
    if unbounded <= x[-1]:
        guides.append(Guide("No bound", x=unbounded, shaded_to=x[-1]))
    axes = Axis("Mean error in risk, as a share of mean risk"), replace(DISPARITY, limits=(-reach, reach))
    qualifier = context.qualifier(model)
    return Chart(
        f"{context.heading(group)},{qualifier}" if qualifier else context.heading(group), *axes, series, guides
    )


ANALYSIS = Analysis(name="Sensitivity bounds", metrics=METRICS, estimate_under_model=estimate, sections=sections)
