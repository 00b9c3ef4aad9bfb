"""The `plainview` console script."""

from studies._shared.command import new_app, study_command
from studies.stop_frisk.options import Options as StopFriskOptions

app = new_app()
app.command("stop-frisk")(study_command("stop_frisk", StopFriskOptions))


@app.callback()
def main() -> None:
    """Turn police records into disparity findings that can be checked."""
