from studies._shared.command import new_app, study_command
from studies.risk_adjusted.options import Options

if __name__ == "__main__":
    app = new_app()
    app.command()(study_command("risk_adjusted", Options))
    app()
