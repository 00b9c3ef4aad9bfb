"""The study's command line."""

from studies._shared.command import new_app, study_command
from studies.ras.options import COMMANDS, Tour

app = new_app()
app.callback(invoke_without_command=True)(study_command("ras", Tour, argument=None))
for name, options in COMMANDS.items():
    app.command(name)(study_command("ras", options))
