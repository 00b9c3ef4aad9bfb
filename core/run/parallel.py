"""The one parallel map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]


def silent(label: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Workers:
    """How many tasks run at once, and who hears of their progress."""

    jobs: int = 1
    progress: Progress = silent

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], label: str, *, threads: bool = False
    ) -> list[Result]:
        """Apply `function` to each task, in order. `threads` suits work that releases the GIL.

        Every task computes on one thread. Sums are then taken in one order, so results do not depend on `jobs`.
        """
        jobs = self.jobs if len(tasks) > 1 else 1
        self.progress(label, 0, len(tasks))
        results: list[Result] = []
        with threadpool_limits(1), parallel_config("threading" if threads else "loky"):
            calls = (delayed(partial(_on_one_thread, function))(task) for task in tasks)
            for result in Parallel(jobs, return_as="generator", max_nbytes=None, batch_size=1)(calls):
                results.append(result)
                self.progress(label, len(results), len(tasks))
        return results


def _on_one_thread(function: Callable[[Task], Result], task: Task) -> Result:
    # OpenMP's limit belongs to the calling thread, so each worker sets its own.
    with threadpool_limits(1):
        return function(task)


SERIAL = Workers()
