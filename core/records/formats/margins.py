"""The rows that people add above and below a table's records."""

import re
from collections.abc import Collection

import numpy as np

from core.records import cells
from core.records.formats.columns import Texts, as_categories

_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_UNIT = re.compile(r"\D{1,12}")
_LEAST_ROWS, _GLANCE = 4, 20


def is_units(columns: Collection[Texts], rows: np.ndarray) -> bool:
    """Whether the first of `rows` holds only short words, each above a column of numbers."""
    filled = [column for column in columns if len(rows) >= _LEAST_ROWS and column[rows[0]]]
    return bool(filled) and all(
        _UNIT.fullmatch(column[rows[0]]) and all(not text or _is_number(text) for text in column[rows[1:_GLANCE]])
        for column in filled
    )


def is_totals(columns: Collection[Texts], rows: np.ndarray) -> bool:
    """Whether the last of `rows` holds only numbers, and either says that it is a total or adds up a column."""
    if len(rows) < _LEAST_ROWS:
        return False
    last = [(column, column[rows[-1]]) for column in columns]
    if not all(not text or _TOTAL.fullmatch(text) or _is_number(text) for _, text in last):
        return False
    said = any(_TOTAL.fullmatch(text) for _, text in last)
    return said or (not all(text for _, text in last) and any(_adds_up(column, rows) for column, text in last if text))


def _adds_up(texts: Texts, rows: np.ndarray) -> bool:
    column = as_categories(texts)
    values = np.array([cells.number(text) if _is_number(text) else 0 for text in column.categories])[column.codes[rows]]
    return bool(np.count_nonzero(values) >= _LEAST_ROWS and np.isclose(values[:-1].sum(), values[-1]))


def _is_number(text: str) -> bool:
    try:
        return bool(np.isfinite(cells.number(text)))
    except ValueError:
        return False
