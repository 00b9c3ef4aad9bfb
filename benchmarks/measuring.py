"""The time and memory of a whole command."""

import contextlib
import subprocess
import sys
import time

import psutil


def measure(arguments):
    """CPU seconds, wall seconds and peak memory of a command together with its workers."""
    start, cpu, peak = time.perf_counter(), {}, 0
    command = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while command.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [command, *command.children(recursive=True)]
            cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.05)
    if command.returncode:
        sys.exit(f"{arguments} failed")
    return sum(cpu.values()), time.perf_counter() - start, peak / 1e9
