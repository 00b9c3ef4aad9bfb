"""Which of a run's files describe people. Only their owner may read them, and a replication folder leaves them out."""

from collections.abc import Iterable, Mapping
from typing import Any

from core.ras.audit.plan import PLAN

ROWS, LEFT_OUT, SCORES, WORKBOOK = "rows.csv", "left_out.csv", "scores.csv", "coding.xlsx"
ROW_LEVEL = (ROWS, LEFT_OUT, SCORES, WORKBOOK, PLAN, "model/")


def names_people(options: Mapping[str, Any]) -> bool:
    """Whether the report itself quotes people or names officers."""
    return bool(options.get("quote") or options.get("name_officers"))


def private_files(names: Iterable[str], options: Mapping[str, Any]) -> set[str]:
    return {name for name in names if name.startswith(ROW_LEVEL) or names_people(options)}
