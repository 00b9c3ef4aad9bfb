"""What is counted, and of whom."""

from dataclasses import dataclass

REFERENCE = "white"
COMPARED = ("black", "hispanic", "asian")
MAIN_RACES = ("black", "hispanic", REFERENCE)


@dataclass(frozen=True)
class Measure:
    """The share with `flag`, `among` the stops with that flag or else among all. People "were `verb`"."""

    id: str
    name: str
    verb: str
    flag: str
    among: str | None = None

    @property
    def fields(self) -> set[str]:
        return {
            "race",
            self.flag,
            *filter(None, [self.among]),
            *["searched"] * ("discretionary" in (self.flag, self.among)),
        }


SEARCHES = Measure("search_rate", "Searches", "searched", "searched")
DISCRETIONARY = Measure(
    "discretionary_search_rate", "Discretionary searches", "searched at discretion", "discretionary"
)
FRISKS = Measure("frisk_rate", "Frisks", "frisked", "frisked")
OUTCOMES = (
    SEARCHES,
    DISCRETIONARY,
    FRISKS,
    Measure("force_rate", "Force", "subjected to force", "force"),
    Measure("arrest_rate", "Arrests", "arrested", "arrested"),
    Measure("citation_rate", "Citations", "cited", "cited"),
)
# Each decision, and how often it found something.
HITS = {
    SEARCHES: Measure("hit_rate", "Finds per search", "found with something", "found", "searched"),
    DISCRETIONARY: Measure(
        "discretionary_hit_rate", "Finds per discretionary search", "found with something", "found", "discretionary"
    ),
    FRISKS: Measure("frisk_hit_rate", "Weapons per frisk", "found with a weapon", "weapon_found", "frisked"),
}
# The columns of the stop table, as the report calls them.
FIELDS = {
    "race": "race",
    "hispanic": "ethnicity",
    "date": "date",
    "minute": "time",
    "sex": "sex",
    "age": "age",
    "officer": "officer",
    "district": "district",
    "x_km": "coordinates",
    "stop_type": "type of stop",
    "reason": "reason",
    "frisked": "frisk",
    "searched": "search",
    "discretionary": "search basis",
    "found": "contraband",
    "weapon_found": "weapon",
    "cited": "citation",
    "arrested": "arrest",
    "force": "force",
    "shortest": "duration",
}
