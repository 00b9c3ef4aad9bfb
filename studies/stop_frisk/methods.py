"""The report's last section: what was done."""

from collections.abc import Sequence

from core.report.document import Paragraph, Section
from core.report.phrases import WHERE_NUMBERS_ARE, label, listed, suppression_explained, year_ranges
from core.uncertainty import MIN_CLUSTERS
from studies.stop_frisk.context import Context
from studies.stop_frisk.groups import MIN_GROUP_STOPS

_MODELS = {
    "blend": "a blend of the models in the table of how it was chosen",
    "sgd": "a logistic regression with all pairwise terms, fitted by stochastic gradient descent in Vowpal Wabbit and "
    "averaged over shuffles of the stops",
    "forest": "a random forest",
    "boosted": "boosted trees",
    "logit": "a main-effects ridge logit",
}


def methods(context: Context, of_the_analyses: Sequence[str]) -> Section:
    paragraphs = [
        "The study follows Goel, Rao and Shroff, \N{LEFT DOUBLE QUOTATION MARK}Precinct or prejudice? Understanding "
        "racial disparities in New York City's stop-and-frisk policy\N{RIGHT DOUBLE QUOTATION MARK} (2016). A weapon "
        "stop is one whose suspected crime is criminal possession of a weapon. A hit is any firearm, knife or other "
        "weapon. Hispanic includes Black Hispanic. Race is as the officer recorded it.",
        _groups(context),
        _model(context),
        _local_rates(context),
        *of_the_analyses,
        _intervals(context),
        suppression_explained(context.options.min_cell),
        WHERE_NUMBERS_ARE,
    ]
    return Section("Methods", [Paragraph(text) for text in paragraphs])


def _groups(context: Context) -> str:
    groups = context.groups
    if not groups.are_the_papers:
        return (
            f"Each group with at least {MIN_GROUP_STOPS} of the stops is compared with {groups.reference_people}. "
            "The model is the same whichever groups are compared."
        )
    text = "As in the paper, Black and Hispanic people are compared with white people."
    if not context.options.as_published:
        text += f" So is any further group with at least {MIN_GROUP_STOPS} of the stops."
    return f"{text} Races besides those three and Asian are pooled as other."


def _model(context: Context) -> str:
    if context.options.as_published:
        recipe = "It is used as the paper used it: on complete forms only, with no tuning or calibration."
    else:
        recipe = (
            "It is weighted and calibrated on out-of-fold predictions within the training stops. Stops with a missing "
            "field stay in, and the model is told that the field is missing."
        )
        if not context.years.cross_fitted:
            recipe += " Each month's chances are then recalibrated on the test stops of the twelve months before it."
    text = f"The model is {_MODELS[context.options.model_name]}. {recipe} It uses {in_words(context.covariates)}."
    if context.unrecorded:
        text += f" It leaves out what some years lack: {in_words(context.unrecorded)}."
    return text


def in_words(covariates: Sequence[str]) -> str:
    return listed(label(name).lower() for name in covariates)


def _local_rates(context: Context) -> str:
    text = (
        "A stop's local hit rate is that of the previous year's weapon stops, weighted by a Gaussian kernel with a "
        "bandwidth of one kilometre."
    )
    if context.without_history:
        text += (
            f" There are no located stops for the year before {year_ranges(context.without_history)}. There the "
            "rate comes from training stops on other days, never from a stop's own outcome."
        )
    return text


def _intervals(context: Context) -> str:
    cluster = "precinct" if context.cluster == "district" else context.cluster
    if cluster:
        clusters = (
            f"They are clustered by {cluster}. That makes them wider than intervals that treat stops as independent, "
            f"which are used only for a group that spans fewer than {MIN_CLUSTERS} {cluster}s."
        )
    else:
        clusters = "They treat stops as independent, since there are too few officers, precincts or days to cluster by."
    return f"Intervals are 95% confidence intervals, not corrected for their number. {clusters} {context.model_error}"
