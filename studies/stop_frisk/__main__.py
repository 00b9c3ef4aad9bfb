from studies._shared.command import new_app, study_command
from studies.stop_frisk.options import Options

if __name__ == "__main__":
    app = new_app()
    app.command()(study_command("stop_frisk", Options))
    app()
