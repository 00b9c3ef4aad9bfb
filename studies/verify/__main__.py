from studies._shared.command import new_app
from studies.verify.command import command

if __name__ == "__main__":
    app = new_app()
    app.command()(command)
    app()
