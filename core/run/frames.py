"""One way of copying frames, on pandas 2 and 3."""

from contextlib import AbstractContextManager, nullcontext

import pandas as pd


def copy_on_write() -> AbstractContextManager[object]:
    """Without it, each new column would copy the whole table. It is pandas 3's only mode, but pip gives pandas 2."""
    return pd.option_context("mode.copy_on_write", True) if pd.__version__.startswith("2.") else nullcontext()
