"""Every command on a small simulated input and on ten times as much, from its start to its last file.

python benchmarks/every_command.py

The baseline for the large run is the small one.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import measure
from scale import monitor

from core.simulate import City, Conversations
from core.simulate.departments import write_departments
from core.simulate.narratives import write_narratives


def commands(folder, times):
    """Each one's name, its size and its arguments. Later ones use what earlier ones wrote."""
    stops = monitor(folder, 30_000 * times)
    yield "monitor --init", 30_000, ["monitor", stops[0], "--init"]
    yield "monitor", 30_000, ["monitor", *stops]
    yield "verify", 30_000, ["verify", folder / "monitor"]
    yield "stop-frisk", 50_000, ["stop-frisk", *City(50_000 * times, seed=2).write(folder), "--rows"]
    yield "risk-adjusted", 10_000, ["risk-adjusted", *write_departments(folder, 1, 10_000 * times, 0.05, 2), "--rows"]
    speech = Conversations(300 * times, seed=2).write(folder)
    yield "respect", 300, ["respect", speech["utterances"], "--stops", speech["stops"], "--ratings", speech["ratings"]]
    narratives = [write_narratives(folder / "narratives.csv", 3000 * times, 2), "--text", "narrative"]
    coded, model = [*narratives, "--label", "label"], ["--model", folder / "ras train"]
    yield "ras evaluate", 3000, ["ras", "evaluate", *coded]
    yield "ras topics", 3000, ["ras", "topics", *coded, "--reason", "reason"]
    yield "ras train", 3000, ["ras", "train", *coded, "--kind", "ngram"]
    yield "ras score", 3000, ["ras", "score", *narratives, *model]
    yield "ras audit", 3000, ["ras", "audit", *narratives, *model, "--sample", str(200 * times)]
    items = pd.read_excel(folder / "ras audit" / "coding.xlsx", "Coding", engine="calamine")
    items["Reasonable suspicion"] = items["Narrative"].str.contains("nervous|corner").map({True: "no", False: "yes"})
    items.to_csv(folder / "coded.csv", index=False)
    yield "ras audit --coded", 200, ["ras", "audit", "--plan", folder / "ras audit", "--coded", folder / "coded.csv"]
    yield "validate", 20, ["validate", "--scenarios", "ras/rare", "--replicates", str(20 * times)]


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    plainview, seconds = [sys.executable, "-c", "from studies.cli import app; app()"], {}
    for arguments in (["--help"], ["respect-sentence", "Sorry to stop you, sir."]):
        print(f"{arguments[0]}: {measure([*plainview, *arguments])[1]:.1f} s")
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            for name, size, arguments in commands(Path(folder), times):
                out = [] if name == "verify" else ["--out", Path(folder, name)]
                _, wall, peak = measure([*plainview, *arguments, *out])
                growth = wall / seconds.setdefault(name, wall)
                print(f"{name}, {size * times:,}: {wall:.1f} s, {growth:.1f}x the small run; {peak:.1f} GB", flush=True)


if __name__ == "__main__":
    main()
