"""Simulated traffic stops with transcripts and ratings, and a known gap in Respect.

Black drivers are searched and arrested more often, which changes what officers say, and fewer of them have a name that
the Census lists. Neither is a difference in treatment. The planted gap turns some "sir"s into "man"s.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from core.language import score_respect
from core.language.scores import published_weights
from core.records.stops import SIMULATED_COLUMN

_LINES = {
    "opening": [
        "Good evening, I'm Officer Doe with the city police{}.",
        "Hi{}. License and registration, please.",
        "Turn the car off{}.",
        "Hello{}. Do you know why I stopped you?",
    ],
    "reason": [
        "The reason I stopped you is the red light back there{}.",
        "I pulled you over because your tail light is out{}.",
        "You were going 45 in a 30{}.",
    ],
    "routine": [
        "Is this your car{}?",
        "Where are you coming from tonight{}?",
        "Can I see the insurance{}?",
        "Um, is this still your address{}?",
        "Just sit tight for me{}. I'll be right back.",
        "No problem, take your time{}.",
        "I don't see it in th- the system{}.",
        "You can put that away{}.",
        "Maybe it's in the glove box{}.",
        "Sorry about the wait{}.",
        "If you ain't got it, tell me now{}.",
        "Okay{}.",
    ],
    "search": [
        "Keep your hands where I can see them{}.",
        "Step out of the car{}.",
        "You don't have anything bad on you{}?",
        "I'm going to search the car{}.",
    ],
    "warning": ["It's a warning today{}. Drive safe.", "You're good to go{}. Thank you.", "Get that fixed{}. Bye."],
    "citation": [
        "Sign here for me{}. Thank you.",
        "Here is your citation{}. Drive safely.",
        "Your court date is there{}.",
    ],
    "arrest": ["You're under arrest{}.", "Turn around{}. Don't move."],
}
_REPLIES = ["Yes.", "No, officer.", "Here you go.", "I was going home.", "What did I do?", "Okay."]
_LISTED_NAMES, _UNLISTED_NAMES = [", John", ", Mr. Miller"], [", Tavorique", ", Mr. Okwuelu"]
_FORMAL, _INFORMAL, _NAMED = 0.3, 0.06, 0.08


@dataclass(frozen=True)
class Conversations:
    """`gap` is how much lower Respect is toward Black drivers in stops with the same outcome, in the score's points.

    Officers' own gaps lie evenly within `gap_spread` of it.
    """

    stops: int = 600
    gap: float = 0.08
    turns: int = 24
    seed: int = 0
    stops_an_officer: int = 4
    gap_spread: float = 0.0

    @cached_property
    def stop_table(self) -> pd.DataFrame:
        random, n = np.random.default_rng([self.seed, 0]), self.stops
        officers = max(2, n // self.stops_an_officer)
        officer = random.choice(officers, n, p=random.dirichlet(np.ones(officers)))
        black = random.random(n) < random.uniform(0.4, 0.9, officers)[officer]
        search = random.random(n) < np.where(black, 0.25, 0.08)
        arrest = search & (random.random(n) < 0.4)
        return pd.DataFrame(
            {
                "stop_id": [f"sim{number:07}" for number in range(n)],
                "officer_id": officer,
                "officer_race": random.choice(["white", "black", "hispanic"], officers, p=[0.45, 0.2, 0.35])[officer],
                "race": np.where(black, "black", "white"),
                "age": random.integers(18, 70, n),
                "sex": np.where(random.random(n) < 0.35, "female", "male"),
                "search": search,
                "arrest": arrest,
                "citation": ~arrest & (random.random(n) < np.where(black, 0.5, 0.6)),
                "severity": random.integers(4, size=n),
                "officer_experience": random.integers(25, size=officers)[officer],
                "crime_rate": random.gamma(2 + black, 10).round(1),
                "business_density": random.gamma(2, 50, n).round(),
                "race_known": random.random(n) < 0.3,
            }
        )

    @cached_property
    def utterances(self) -> pd.DataFrame:
        """A tenth of the stops have no transcript."""
        random, stops = np.random.default_rng([self.seed, 1]), self.stop_table
        lengths = (3 + random.poisson(random.gamma(4, (self.turns - 3) / 4, len(stops)))) * (
            random.random(len(stops)) > 0.1
        )
        of = stops.loc[stops.index.repeat(lengths)]
        turn, last = of.groupby(level=0).cumcount().to_numpy(), np.repeat(lengths - 1, lengths)
        reason_at = np.repeat(random.geometric(0.4, len(stops)), lengths)
        ending = np.select([of["arrest"], of["citation"]], ["arrest", "citation"], "warning")
        searching = of["search"].to_numpy() & (random.random(len(of)) < 0.4)
        scenes = np.select(
            [turn == 0, turn == last, turn == reason_at, searching], ["opening", ending, "reason", "search"], "routine"
        )
        picks = zip(scenes, random.random(len(of)), self._addresses(of, random), strict=True)
        texts = [_LINES[scene][int(pick * len(_LINES[scene]))].format(address) for scene, pick, address in picks]
        start = pd.Series(random.integers(4, 20, len(of))).groupby(of.index).cumsum().to_numpy()
        officer = pd.DataFrame(
            {"stop_id": of["stop_id"].to_numpy(), "start": start, "speaker": "Officer", "text": texts}
        )
        member = officer.assign(start=start + 2, speaker="Driver", text=random.choice(_REPLIES, len(of)))
        radio = officer[turn == 2].assign(
            start=start[turn == 2] + 3, speaker="Officer (to dispatch)", text="Run a plate."
        )
        return pd.concat([officer, member, radio]).sort_values(["stop_id", "start"], ignore_index=True)

    def _addresses(self, of: pd.DataFrame, random: np.random.Generator) -> np.ndarray:
        weights = published_weights()["respect"]
        black, officer = (of["race"] == "black").to_numpy(), of["officer_id"].to_numpy()
        gaps = self.gap + self.gap_spread * np.random.default_rng([self.seed, 3]).uniform(-1, 1, self.stops)[officer]
        swapped = gaps / ((weights["formal_titles"] - weights["informal_titles"]) * math.log(2))
        manner = random.uniform(-0.08, 0.08, self.stops)[officer] + random.uniform(-0.08, 0.08, self.stops)[of.index]
        formal, draw = _FORMAL + manner, random.random(len(of))
        unlisted = black & (random.random(self.stops) < 0.6)[of.index]
        kind = random.integers(2, size=len(of))
        return np.select(
            [
                (draw < formal - swapped.clip(0) * black) | (draw > 1 + swapped.clip(max=0) * black),
                (draw < formal) | (draw > 1 - _INFORMAL),
                draw > 1 - _INFORMAL - _NAMED,
            ],
            [
                np.where(of["sex"] == "female", ", ma'am", ", sir"),
                ", man",
                np.where(unlisted, np.take(_UNLISTED_NAMES, kind), np.take(_LISTED_NAMES, kind)),
            ],
            "",
        )

    def ratings(self, batches: int = 7, items: int = 60, raters: int = 10) -> pd.DataFrame:
        """Four-point ratings that follow the published scores, with noise. No person gave them."""
        random = np.random.default_rng([self.seed, 2])
        spoken = self.utterances.query("speaker == 'Officer'")
        rated = spoken.sample(min(batches * items, len(spoken)), random_state=random)[["stop_id", "text"]]
        impressions = score_respect(rated["text"]).to_numpy() + random.normal(0, 0.5, (len(rated), 2))
        loadings = {
            "respectful": (0.6, 0),
            "polite": (0.6, 0),
            "impartial": (0.6, -0.1),
            "friendly": (0.55, -0.25),
            "formal": (0.2, 0.6),
        }
        rows = rated.assign(utterance_id=np.arange(len(rated)), batch=np.arange(len(rated)) // items + 1)
        rows = rows.merge(pd.DataFrame({"rater": range(raters)}), how="cross")
        rows["rater"] += raters * rows["batch"]
        leniency = random.normal(0, 0.2, rows["rater"].max() + 1)[rows["rater"]]
        for dimension, loading in loadings.items():
            felt = 2.7 + (impressions @ loading)[rows["utterance_id"]] + leniency + random.normal(0, 0.5, len(rows))
            rows[dimension] = felt.round().clip(1, 4).astype(int)
        return rows

    def write(self, folder: str | Path) -> dict[str, Path]:
        """The paths of `utterances`, `stops` and `ratings`."""
        (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
        tables = {"utterances": self.utterances, "stops": self.stop_table, "ratings": self.ratings()}
        for name, table in tables.items():
            table.assign(**{SIMULATED_COLUMN: "true"}).to_csv(folder / f"{name}.csv", index=False)
        return {name: folder / f"{name}.csv" for name in tables}
