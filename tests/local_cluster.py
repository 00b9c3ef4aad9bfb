import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path


class LocalCluster:
    def __enter__(self):
        self.scratch, self.processes = tempfile.TemporaryDirectory(), []
        card = Path(self.scratch.name, "scheduler.json")
        self.start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", card)
        deadline = time.monotonic() + 60
        while not (card.exists() and card.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
        self.address = json.loads(card.read_text())["address"]
        options = ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0", "--memory-limit", "0"]
        self.workers = [self.start("worker", self.address, *options) for _ in range(2)]
        return self

    def start(self, kind, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", "--host", "127.0.0.1", "--no-dashboard"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": self.scratch.name}
        self.processes.append(subprocess.Popen([*command, *arguments], **quiet))
        return self.processes[-1]

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        self.scratch.cleanup()
