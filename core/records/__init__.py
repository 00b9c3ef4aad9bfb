"""Agency files to one stop table, with a ledger of every row. Only this package knows agencies' columns."""

from core.records.ledger import Ledger
from core.records.nypd import read_nypd
from core.records.stops import RACES, StopRecords

__all__ = ["RACES", "Ledger", "StopRecords", "read_nypd"]
