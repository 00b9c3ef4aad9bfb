"""What the report says of a run besides its estimates."""

from dataclasses import dataclass

import pandas as pd

from core.language import Rulebook
from core.language.features import VERBATIM_FEATURES
from core.records import Ledger
from core.records.speech.ratings import Ratings
from core.records.speech.utterances import Speech
from core.report.charts import Axis
from core.report.phrases import race_in_sentence
from studies.respect.options import Options
from studies.respect.sample import Sample
from studies.respect.steps.models import OUTCOMES
from studies.respect.steps.scoring import Scored

GAP = Axis("Less white people's, in standard deviations", percent=False)
NOT_COMPARED = "Scored only: in no group that is compared"
_CONTROLS = (*OUTCOMES, "age", "sex", "officer_race")


@dataclass(frozen=True)
class OfTranscripts:
    """`controls` are those of the main model that are recorded. `unmatched` counts the transcripts that have no stop,
    and `skipped` the files that are not transcripts.
    """

    groups: list[str]
    scores: list[str]
    controls: list[str]
    has_officers: bool
    by_officer: bool
    ready_made: bool
    mixed_kinds: bool
    verbatim: bool
    ledger: Ledger
    some_unusable: bool
    unmatched: int
    skipped: int
    quotes: pd.DataFrame

    @property
    def outcomes(self) -> list[str]:
        return [name for name in ("search", "citation", "arrest") if name in self.controls]

    @property
    def lacking(self) -> list[str]:
        return [name for name in _CONTROLS if name not in self.controls]


@dataclass(frozen=True)
class OfRatings:
    dimensions: list[str]
    unjoined: int
    ledger: Ledger


@dataclass(frozen=True)
class Context:
    options: Options
    simulated: bool
    rulebook: Rulebook
    weights: pd.DataFrame
    stop_ledger: Ledger | None
    ratings: OfRatings | None
    transcripts: OfTranscripts | None


def people(race: str) -> str:
    return f"{race_in_sentence(race)} people"


def describe_ratings(ratings: Ratings, unjoined: int) -> OfRatings:
    return OfRatings(ratings.dimensions, unjoined, ratings.ledger)


def describe_transcripts(
    sample: Sample, speech: Speech, scored: Scored, groups: list[str], quote: int
) -> OfTranscripts:
    usable, ledger = sample.usable, sample.ledger.copy()
    compared = usable[usable["race"].isin([*groups, "white"] if groups else [])]
    ledger.exclude(sample.utterances, ~sample.utterances["stop"].isin(compared.index), NOT_COMPARED)
    recorded = compared.filter(_CONTROLS).astype(object).replace({"unknown": None}).notna()
    controls = list(recorded.columns[recorded.any()])
    for name in controls:
        ledger.note("Stops", name, "missing; the stop stays in the models, with a term for that", ~recorded[name])
    ranked = scored.scores["main"].assign(text=sample.utterances["text"]).query("text != ''")
    ranked = ranked.drop_duplicates("text").sort_values("respect", ascending=False, kind="stable")
    return OfTranscripts(
        groups,
        list(scored.scores["main"]),
        controls,
        usable["officer"].nunique() < len(usable),
        usable["cluster"].nunique() < len(usable),
        scored.ready_made,
        scored.mixed_kinds,
        scored.counts is None or scored.mixed_kinds or bool(scored.counts[VERBATIM_FEATURES].any(axis=None)),
        ledger,
        len(usable) < len(sample.stops),
        len(sample.unmatched),
        len(speech.skipped),
        pd.concat([ranked.head(quote), ranked.tail(quote)]).drop_duplicates("text"),
    )
