"""Verifying someone else's run, during which nothing is sent or fetched."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from core.errors import InputError

_MODELS: ContextVar[Mapping[str, tuple[Path, str]] | None] = ContextVar("models", default=None)


class UnavailableError(InputError):
    """A sealed run needs something that is not on this machine."""


@contextmanager
def sealed(models: Mapping[str, tuple[Path, str]]) -> Iterator[None]:
    """`models` has the folder and revision of each language model that may be used, by its `model_label`."""
    token = _MODELS.set(models)
    try:
        yield
    finally:
        _MODELS.reset(token)


def sealed_models() -> Mapping[str, tuple[Path, str]] | None:
    """None unless the run is sealed."""
    return _MODELS.get()


def refuse_if_sealed(needed: str) -> None:
    if sealed_models() is not None:
        raise UnavailableError(needed)
