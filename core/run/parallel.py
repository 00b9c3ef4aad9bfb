"""The one parallel map."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from core.run.cache import Finished
from core.run.cluster import on_cluster
from core.run.memory import release_memory

Progress = Callable[[str, int, int], None]


def silent(label: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Workers:
    """How many tasks run at once, who hears of their progress, and where `finished` ones are kept."""

    jobs: int = 1
    progress: Progress = silent
    finished: Finished | None = None
    cluster: str | None = None

    def map[Task, Result](
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        label: str,
        *,
        threads: bool = False,
        resume: bool = False,
        spread: bool = False,
    ) -> list[Result]:
        """Apply `function` to each task, in order. `threads` suits work that releases the GIL. With `resume`, a task
        that an interrupted run finished is not done again. With `spread`, tasks go to the `cluster` if there is one.

        Every task computes on one thread. Sums are then taken in one order, so results do not depend on `jobs`.
        """
        cache = self.finished if resume else None
        keys = [cache.key(function, task) for task in tasks] if cache else []
        results = {place: result for place, key in enumerate(keys) if cache for result in cache.load(key)}
        waiting = [place for place in range(len(tasks)) if place not in results]
        self.progress(label, len(results), len(tasks))
        release_memory()
        run, left = partial(_on_one_thread, function), [tasks[place] for place in waiting]
        with one_thread():
            done = on_cluster(self.cluster, run, left) if self.cluster and spread else self._here(run, left, threads)
            for place, result in zip(waiting, done, strict=True):
                results[place] = result
                if cache:
                    cache.keep(keys[place], result)
                self.progress(label, len(results), len(tasks))
        return [results[place] for place in range(len(tasks))]

    def _here[Task, Result](
        self, run: Callable[[Task], Result], tasks: Sequence[Task], threads: bool
    ) -> Iterable[Result]:
        jobs, backend = self.jobs if len(tasks) > 1 else 1, "threading" if threads else "loky"
        parallel = Parallel(jobs, backend, return_as="generator", max_nbytes=None, batch_size=1)
        with _new_processes_ignore_ctrl_c() if jobs > 1 and not threads else nullcontext():
            return parallel(map(delayed(run), tasks))


@contextmanager
def _new_processes_ignore_ctrl_c() -> Iterator[None]:
    """A terminal sends it to each worker too, which would print a traceback. This process stops them itself."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def one_thread() -> AbstractContextManager[object]:
    return _libraries(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _libraries(modules_imported: int) -> ThreadpoolController:
    """Finding them is slow, and only an import can add one."""
    return ThreadpoolController()


def _on_one_thread[Task, Result](function: Callable[[Task], Result], task: Task) -> Result:
    # OpenMP's limit belongs to the calling thread, so each worker sets its own.
    with one_thread():
        return function(task)


SERIAL = Workers()
