"""The paper's numbers beside this run's."""

from core.report.document import Block, Caveat, Paragraph, Section
from core.report.estimates import Estimates
from core.report.replication import replication_table
from studies.stop_frisk.published import footing, published_numbers
from studies.stop_frisk.sections.context import Context

_TO_TEST = "To test the paper, run with --years 2008-2013 --as-published."
_EXPLANATIONS = {
    "same": "This run used the paper's years and recipe. A number is reproduced if it lies within its tolerance.",
    "other method": f"This run used the paper's years but not its recipe, so it gives no verdict. {_TO_TEST}",
    "other data": f"This run did not use the paper's years, so it neither confirms nor refutes the paper. {_TO_TEST}",
    "simulated": f"This run used simulated data, so any likeness to the paper's numbers confirms nothing. {_TO_TEST}",
}


def section(context: Context, results: Estimates) -> Section:
    basis = footing(context.options, context.years, [year.year for year in context.years_read], context.simulated)
    rest = "" if context.options.whole_paper else " Add --whole-paper for guns, arrests, drug stops and the forest."
    blocks: list[Block] = [
        Paragraph(_EXPLANATIONS[basis] + rest),
        replication_table(published_numbers(), results, basis),
    ]
    if results.get("hit_rate_under_1pct").interval.low > 0.01:
        blocks.append(
            Caveat("This run's shares under 1% are contradicted by what those stops found. Do not cite them.")
        )
    return Section("Comparison with the paper", blocks)
