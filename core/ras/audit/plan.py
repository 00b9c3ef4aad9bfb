"""What is fixed before anyone codes: every stop's prediction, and the sample."""

import hashlib
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from core.errors import InputError
from core.ras.audit.sampling import StratifiedSample
from core.ras.prompts import Task
from core.records.ledger import Entry, Note

PLAN = "audit-plan.json"
LIMITS = frozenset({"limit", "cleared_limit", "confidence"})


class Plan(BaseModel):
    """The lists but `sample` have an entry for each stop. `risk` is the predicted chance that it is unlawful."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    task: Task
    simulated: bool
    predictor: str
    stratified_by: str | None
    limit: float | None
    cleared_limit: float
    confidence: float
    ledger: list[Entry]
    notes: list[Note]
    narratives_sha256: str
    row: list[int]
    id: list[str] | None
    race: list[str] | None
    unit: list[str] | None
    risk: list[float | None]
    stratum: list[int]
    sample: list[int]

    @classmethod
    def load(cls, folder: Path) -> Plan:
        try:
            return cls.model_validate_json((folder / PLAN).read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(
                f"{folder}: it holds no whole {PLAN}. Give the folder in which the sample was drawn."
            ) from error

    def items(self) -> pd.Index:
        """A name for each stop drawn. It holds the plan's hash, so no workbook fits another plan or an edited one."""
        mark = hashlib.sha256(self.model_dump_json(exclude={"ledger", "notes", *LIMITS}).encode()).hexdigest()[:8]
        return pd.Index([f"k{mark}-{number:04}" for number in range(1, len(self.sample) + 1)])

    def drawn(self) -> StratifiedSample:
        return StratifiedSample(np.array(self.stratum), np.array(self.sample))

    def stops(self) -> pd.DataFrame:
        described = {name: pd.Categorical(own) for name, own in (("race", self.race), ("unit", self.unit)) if own}
        return pd.DataFrame(
            {"risk": np.array(self.risk, float), **described, **({"id": self.id} if self.id else {})}, self.row
        )
