"""The parallel map's tasks, on a Dask cluster that the user named."""

import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from core.errors import InputError
from core.extras import require_extra
from core.run.manifest import versions
from core.run.sealed import refuse_if_sealed

_WAIT_SECONDS = 30
_TASKS_A_THREAD = 3


def on_cluster(address: str, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    """Results in order. The scheduler keeps each task until it is done, so it gives a lost worker's to another."""
    refuse_if_sealed("a cluster")
    require_extra("cluster", "--cluster")
    import cloudpickle
    import distributed

    try:
        # Sending data in the tasks themselves is what lets them outlive a worker. Dask warns of their size.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            distributed.Client(address, timeout=_WAIT_SECONDS, set_as_default=False) as client,
        ):
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
            loaded = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
            ahead, pending = _TASKS_A_THREAD * sum(client.nthreads().values()), deque[Any]()
            for task in tasks:
                pending.append(client.submit(_apply, loaded, cloudpickle.dumps(task), versions(), pure=False))
                if len(pending) > ahead:
                    yield pickle.loads(pending.popleft().result())
            while pending:
                yield pickle.loads(pending.popleft().result())
    except (OSError, ImportError, distributed.KilledWorker, distributed.CancelledError) as error:
        raise InputError(
            f"--cluster {address}: {error}. Check the address, and that it has workers with Plainview and enough "
            "memory."
        ) from error


def _apply(function: Callable[[Any], Any], task: bytes, expected: dict[str, str]) -> bytes:
    if differing := [name for name, version in versions().items() if expected.get(name) != version]:
        raise InputError(f"--cluster: a worker has another version of {', '.join(differing)}. Install the same there.")
    return pickle.dumps(function(pickle.loads(task)), pickle.HIGHEST_PROTOCOL)
