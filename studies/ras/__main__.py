from studies.ras.commands import app

if __name__ == "__main__":
    app()
