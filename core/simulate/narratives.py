"""Simulated narratives, put together from stock phrases, whose legality is known."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from core.records.stops import SIMULATED_COLUMN

# Each ground's log odds of reasonable suspicion, and ways to put it.
_GROUNDS = {
    "Seen committing an offence": (
        2.5,
        ["I saw the subject pry at a car door", "I watched a hand-to-hand sale of a small bag"],
    ),
    "Matches a description": (
        1.5,
        ["The subject matched the caller's account of a robber in a red coat", "A victim pointed the subject out"],
    ),
    "Known warrant": (3.0, ["I knew the subject to have an open warrant", "A check before the stop showed a warrant"]),
    "Anonymous tip": (
        -0.5,
        ["An unnamed caller reported a person with a gun", "Radio gave a tip from an unknown source"],
    ),
    "Loitering": (-1.5, ["The subject was standing on a corner for some time", "The subject lingered outside a shop"]),
    "Nervous manner": (-1.0, ["The subject looked nervous and turned away", "The subject avoided my eye"]),
}
_DETAILS = {
    "": 0.0,
    " and then ran with a hand on the waistband": 1.5,
    " in an area known for crime": -0.7,
    ", which a named witness confirmed": 2.0,
    ", with nothing further observed": -1.5,
}
_OPENINGS = ["While on patrol", "On foot patrol", "During a directed patrol", "In a marked car"]
_ENDINGS = ["The subject was released.", "A record was made.", "The subject was identified.", "Nothing was found."]


def simulate_narratives(stops: int = 6000, seed: int = 0) -> pd.DataFrame:
    """`label` is the truth. Black people are stopped on the weaker grounds more often, and officers have habits."""
    random, officers = np.random.default_rng(seed), max(2, stops // 30)
    officer, race = (
        random.integers(officers, size=stops),
        random.choice(["black", "white", "hispanic"], stops, p=[0.5, 0.3, 0.2]),
    )
    weak = random.random(stops) < 0.2 + 0.1 * (race == "black") + random.uniform(-0.1, 0.1, officers)[officer]
    reason = np.array(list(_GROUNDS))[3 * weak + random.integers(3, size=stops)]
    detail = random.choice(list(_DETAILS), stops)
    odds = np.array([_GROUNDS[ground][0] + _DETAILS[more] for ground, more in zip(reason, detail, strict=True)])
    parts = zip(officer, random.integers(1, 200, stops), reason, detail, random.integers(8, size=stops), strict=True)
    return pd.DataFrame(
        {
            "id": np.arange(stops) + 1,
            "date": np.datetime64("2030-01-01") + random.integers(730, size=stops).astype("timedelta64[D]"),
            "officer": officer,
            "unit": [f"District {'ABCD'[number % 4]}" for number in officer],
            "race": race,
            "narrative": [
                f"{_OPENINGS[who % 4]} near block {block}: {_GROUNDS[ground][1][pick % 2]}{more}. {_ENDINGS[pick // 2]}"
                for who, block, ground, more, pick in parts
            ],
            "reason": reason,
            "label": (random.random(stops) < expit(odds)).astype(int),
            SIMULATED_COLUMN: "true",
        }
    )


def write_narratives(path: Path, stops: int = 6000, seed: int = 0) -> Path:
    simulate_narratives(stops, seed).to_csv(path, index=False)
    return path
