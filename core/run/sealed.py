"""Verifying someone else's run, during which nothing is sent or fetched."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from core.errors import InputError

_MODELS: ContextVar[Mapping[str, Path] | None] = ContextVar("models", default=None)


class UnavailableError(InputError):
    """A sealed run needs something that is not on this machine."""


@contextmanager
def sealed(models: Mapping[str, Path]) -> Iterator[None]:
    """`models` has the folder of each language model that may be used, by the name that the run knew it by."""
    token = _MODELS.set(models)
    try:
        yield
    finally:
        _MODELS.reset(token)


def sealed_models() -> Mapping[str, Path] | None:
    """None unless the run is sealed."""
    return _MODELS.get()


def refuse_if_sealed(needed: str) -> None:
    if sealed_models() is not None:
        raise UnavailableError(needed)
