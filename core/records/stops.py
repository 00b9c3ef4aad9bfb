"""The stop table: the names that the rest of Plainview knows, whatever the agency calls them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from core.errors import InputError
from core.records.ledger import Ledger

SIMULATED_COLUMN = "simulated"
RACES = ("black", "hispanic", "white", "asian", "other", "unknown")
_RACE_SPELLINGS = {
    "black": "b, african american, african-american, black/african american, black or african american",
    "hispanic": "h, latino, latina, latinx, hispanic/latino, hispanic/latino(a), hispanic or latino",
    "white": "w, caucasian",
    "asian": "a, asian/pacific islander, asian or pacific islander",
    "other": "o, native american, american indian, pacific islander, middle eastern, multiracial, "
    "native american / alaskan native, native hawaiian or other pacific islander",
    "unknown": "u",
}
RACE_CODES = {code: race for race, codes in _RACE_SPELLINGS.items() for code in (race, *codes.split(", "))}
SEXES = ("male", "female")
BUILDS = ("heavy", "medium", "muscular", "thin")
LOCATIONS = ("housing", "transit", "neither")
SETTINGS = ("inside", "outside", "subway")
SUSPICIONS = ("weapon", "drugs", "other")

# The 18 circumstances of Goel, Rao and Shroff's table 1.
PAPER_CIRCUMSTANCES = (
    "suspicious_object",
    "fits_description",
    "casing",
    "acting_as_lookout",
    "suspicious_clothing",
    "drug_transaction",
    "furtive_movements",
    "actions_of_violent_crime",
    "suspicious_bulge",
    "witness_report",
    "ongoing_investigation",
    "proximity_to_scene",
    "evasive_response",
    "associating_with_criminals",
    "changed_direction",
    "high_crime_area",
    "time_of_day",
    "sights_and_sounds",
)
# Boxes from 2017 on that match an earlier one loosely or not at all, and so keep names of their own.
LATER_CIRCUMSTANCES = (
    "concealed_weapon",
    "violent_crime_background",
    "known_to_carry_weapon",
    "crime_pattern",
    "witness_on_scene",
)
OTHER_CIRCUMSTANCES = ("other_circumstance", "other_additional_circumstance", "other_action")
CIRCUMSTANCES = (*PAPER_CIRCUMSTANCES, *LATER_CIRCUMSTANCES, *OTHER_CIRCUMSTANCES)


@dataclass(frozen=True)
class StopRecords:
    """One row a stop, in an order that does not depend on the files' own, and the account of the rest."""

    stops: pd.DataFrame
    ledger: Ledger
    forms: Mapping[int, str]
    simulated: bool


@dataclass(frozen=True)
class SearchRecords:
    """One row a person, with `agency`, `race`, `searched`, `found`, the `covariates` and the search `bases`.

    Rows of one `unit` are never split between training and scoring. `cluster`, if present, is what is resampled.
    `offence` names the covariate that says what the stop was for.
    """

    stops: pd.DataFrame
    covariates: tuple[str, ...]
    bases: tuple[str, ...]
    offence: str | None
    kind: Literal["california", "nypd", "named"]
    ledger: Ledger
    simulated: bool


def refuse_part_simulated(sources: Sequence[str], simulated: list[bool]) -> None:
    if len(set(simulated)) > 1:
        source = sources[simulated.index(True)]
        raise InputError(f"{source}: it is simulated, and other files are not. Give one kind only.")
