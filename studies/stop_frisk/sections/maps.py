"""Where people are stopped (the paper's figure 2)."""

from core.report.charts import Figure
from core.report.document import Block, Caveat, Section
from studies.stop_frisk.steps.maps import CELL_KM, Atlas


def section(atlas: Atlas) -> Section:
    cells = (
        f"Cells are {CELL_KM} km square, and one with fewer than {atlas.min_points} is left blank, like one with none."
    )
    outline = "" if atlas.canvas.from_boundaries else " Grey marks where stops of any kind are recorded."
    blocks: list[Block] = [
        Figure(
            "map_of_stops",
            f"Weapon stops in the test years, and their local hit rate at each cell's centre. {cells}{outline} "
            "(The paper's figure 2(a), which plots single stops.)",
            atlas.stops,
        ),
        Caveat("Stops without coordinates are on no map. A thinly spread group may fill no cell at all."),
    ]
    if atlas.surroundings:
        caption = f"Homicides by cell and residents by precinct, as far as given. {cells} (The paper's figure 2(b, c).)"
        blocks += [
            Figure("map_of_surroundings", caption, atlas.surroundings),
            Caveat(
                "These follow their own files, whose years and precinct lines may not be those of the stops. Shooting "
                "records leave out killings by other means."
            ),
        ]
    return Section("Where people are stopped", blocks)
