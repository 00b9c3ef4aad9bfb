"""A user's account of a table: which column plays each role, and what its values mean. It imports nothing heavy."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

MISSING = "missing"
ROLES = {
    "id": "an identifier that no two people's rows share. A repeat of a row is then counted once",
    "date": "the date, perhaps with the time",
    "time": "the local clock time. It may be the date's column",
    "am_pm": "AM or PM, if that is apart from the time",
    "race": "the person's race, as the officer recorded it",
    "hispanic": "whether the person is Hispanic, if that is apart from race. A yes overrides the race",
    "sex": "the person's sex",
    "age": "the person's age in years",
    "officer": "the officer who made the stop",
    "agency": "the agency, if there are several",
    "district": "the district, precinct or beat",
    "latitude": "in decimal degrees",
    "longitude": "in decimal degrees",
    "stop_type": "whether a vehicle was stopped",
    "reason": "the reason for the stop, as a category",
    "frisked": "whether there was a frisk",
    "searched": "whether there was a search",
    "discretionary": "whether the officer chose to search, as against a search on arrest, warrant or inventory",
    "found": "whether contraband or evidence was found",
    "weapon_found": "whether a weapon was found",
    "cited": "whether a citation or summons was issued",
    "arrested": "whether there was an arrest",
    "force": "whether force was used",
    "duration": "minutes, or a range such as 0-15 or 30+",
    "suspected": "for the stop-and-frisk study: what was suspected",
    "text": "for the reasonable-suspicion study: the narrative",
}
FLAGS = ("hispanic", "frisked", "searched", "discretionary", "found", "weapon_found", "cited", "arrested", "force")
MEANINGS = {
    "race": ("black", "hispanic", "white", "asian", "other", "unknown"),
    "sex": ("male", "female"),
    "am_pm": ("am", "pm"),
    "stop_type": ("vehicle", "pedestrian"),
    "suspected": ("weapon", "drugs", "other"),
    **dict.fromkeys(FLAGS, ("yes", "no")),
}


class ColumnMap(BaseModel):
    """`covariates` are further columns known before the stop's outcome. `categories` are those that hold codes.

    The rest settle what the records leave in doubt, and are needed only when a message asks for one.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    columns: dict[str, str] = {}
    values: dict[str, dict[str, str]] = {}
    covariates: list[str] = []
    categories: list[str] = []
    person: list[str] | Literal["row"] | None = None
    overlap: Literal["drop", "keep"] | None = None
    date_order: Literal["mdy", "dmy", "ymd"] | None = None
    clock: Literal[24] | None = None
    duration_unit: Literal["seconds", "minutes", "hours", "days"] | None = None

    def __bool__(self) -> bool:
        """False for one that maps no column, and only says how files of a built-in layout overlap."""
        return bool(self.columns)

    @property
    def person_columns(self) -> list[str]:
        return self.person if isinstance(self.person, list) else []

    @field_validator("values", mode="before")
    @classmethod
    def _meanings_are_words(cls, given: Any) -> Any:
        def word(meaning: Any) -> Any:
            return ("no", "yes")[meaning] if isinstance(meaning, bool) else str(meaning).strip().lower()

        if not isinstance(given, dict) or not all(isinstance(table, dict) for table in given.values()):
            raise ValueError("write a table for each role, such as [mapping.values.race]")
        return {role: {text: word(meaning) for text, meaning in table.items()} for role, table in given.items()}

    @model_validator(mode="after")
    def _roles_and_meanings_are_known(self) -> Self:
        if unknown := set(self.columns) - set(ROLES):
            raise ValueError(f"there is no role {min(unknown)!r}. Choose from {', '.join(ROLES)}")
        if self.overlap and self.model_dump(exclude_defaults=True).keys() == {"overlap"}:
            return self
        if self.person == []:
            raise ValueError('person needs the columns that tell one person in one stop, or "row"')
        if "race" not in self.columns:
            raise ValueError("name the column of races, as race = ... under [mapping.columns]")
        for role, table in self.values.items():
            if role == "duration" and role in self.columns:
                continue  # its meanings are minutes, which are read with the column
            if role not in MEANINGS or role not in self.columns:
                raise ValueError(f"[mapping.values.{role}] needs a column for {role}, and one of {', '.join(MEANINGS)}")
            if wrong := [text for text, meaning in table.items() if meaning not in (*MEANINGS[role], MISSING)]:
                raise ValueError(
                    f"under [mapping.values.{role}], say what each of {', '.join(map(repr, wrong))} means: "
                    f"{', '.join(MEANINGS[role])} or {MISSING}"
                )
        return self

    def name(self, role: str) -> str:
        """What a role's column is called once it is mapped. One column may play several roles."""
        return f"{self.columns.get(role, '')} (as {role})"
