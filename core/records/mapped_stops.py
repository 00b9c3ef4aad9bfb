"""A mapped table's columns, typed as the general stop table holds them."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats
from core.column_map import FLAGS, MEANINGS, ROLES, ColumnMap
from core.errors import InputError
from core.records import cells
from core.records.fields import Fields
from core.records.named_columns import read_covariate
from core.records.table import TextTable, column_key

RESPELLED = "respelled_"
IN_UTC = "time_in_utc"
_NO_PLACE = {"u", "unk", "unknown"}
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_MINUTES = r"\s*(?:m|mins?|minutes?)?\.?"
_RANGE = re.compile(rf"{_NUMBER}\s*(?:-|\N{{EN DASH}}|to)\s*{_NUMBER}{_MINUTES}")
_UNDER = re.compile(rf"(?:<=?|under|less than|up to)\s*{_NUMBER}{_MINUTES}")
_OVER = re.compile(rf"(?:>=?|over|more than)\s*{_NUMBER}{_MINUTES}|{_NUMBER}{_MINUTES}\s*(?:\+|or more){_MINUTES}")


def read(fields: Fields, table: TextTable, mapping: ColumnMap) -> dict[str, Any]:
    """`fields` reads `table`, which has been through `mapping`."""
    further = list(dict.fromkeys([*mapping.covariates, *mapping.categories]))
    if not fields.has(mapping.columns["race"]):
        raise InputError(f"{table.source}: it has no column {mapping.columns['race']}. Correct the mapping.")
    outcomes = {column_key(name) for role, name in mapping.columns.items() if role in (*FLAGS, "race", "duration")}
    if leaked := [name for name in further if column_key(name) in outcomes]:
        raise InputError(f"{table.source}: {leaked[0]} is the race or an outcome. Take it out of the covariates.")
    read: dict[str, Any] = {"serial": fields.identifiers(mapping.name("id"))}
    for role, column in mapping.columns.items():
        name = mapping.name(role)
        if not fields.has(column):
            fields.note(column, "not in this file; read as missing", np.full(fields.rows, role != "text"))
        elif role in FLAGS:
            read[role] = fields.flag(name, {"yes"}, {"no"})
            read[RESPELLED + role] = _respelled(table.columns[column_key(column)].array, read[role])
        elif role in MEANINGS:
            read[role] = fields.category(name, {word: word for word in MEANINGS[role]}, MEANINGS[role])
        elif role in ("officer", "agency", "district", "reason"):
            read[role] = labels = fields.labels(name, cells.without_points if role == "officer" else str)
            if role != "reason":
                read[role] = labels.remove_categories([text for text in labels.categories if text.lower() in _NO_PLACE])
        elif role in ("latitude", "longitude"):
            read[role] = fields.numbers(name)
        elif role == "age":
            read[role] = fields.number(name, 1, 110, fields.number_parser(name)).astype(np.float32)
        elif role == "date":
            read[role] = fields.dates(name)
        elif role == "time":
            read["minute"] = _minutes_of_day(fields, name, with_date=column == mapping.columns.get("date")).astype(
                np.float32
            )
            read[IN_UTC] = fields.parse(name, lambda text: bool(re.search(r"(z|\+00(:?00)?)$", text)), "a time") == 1
        elif role == "duration":
            read |= durations(fields, name)
    for name in filter(fields.has, further):
        read[covariate_name(name)] = read_covariate(fields, name, name in mapping.categories)
    return read


def _minutes_of_day(fields: Fields, name: str, *, with_date: bool) -> Floats:
    def minute(text: str) -> float:
        return math.nan if with_date and not re.search(r":|^\d{5}[.,]\d", text) else cells.minute_of_day(text)

    minutes = fields.number(name, 0, 1439, minute)
    if len(distinct := np.unique(minutes[~np.isnan(minutes)])) > 5 and distinct.max() <= 24:
        raise InputError(f"{fields.source}: {name} seems to hold only hours. Write them as 14:30, or leave it out.")
    return minutes


def covariate_name(column: str) -> str:
    return f"{column} (column)" if column in (*ROLES, "minute", "year", "serial", "source", "form") else column


def durations(fields: Fields, name: str) -> dict[str, Floats]:
    """The least and the most minutes that each stop may have lasted."""
    number = fields.number_parser(name)
    return {
        "shortest": fields.parse(name, lambda text: _minutes(number, text)[0], "minutes or a range of them"),
        "longest": fields.parse(name, partial(_most_minutes, number), "minutes"),
    }


def _most_minutes(number: Callable[[str], float], text: str) -> float:
    try:
        return _minutes(number, text)[1]
    except ValueError:
        return math.nan  # already counted, with the least


def _minutes(number: Callable[[str], float], text: str) -> tuple[float, float]:
    if (ends := _RANGE.fullmatch(text)) and cells.number(ends[1]) <= cells.number(ends[2]):
        return cells.number(ends[1]), cells.number(ends[2])
    if end := _UNDER.fullmatch(text):
        return 0, cells.number(end[1])
    if end := _OVER.fullmatch(text):
        return cells.number(end[1] or end[2]), math.inf
    # 1:30 could be hours or minutes, so a clock's form needs all three parts.
    plain = number if text[-1:].isdigit() else cells.number  # the column's marks were judged on bare numbers
    minutes = cells.seconds(text) / 60 if text.count(":") == 2 else plain(re.sub(f"{_MINUTES}$", "", text))
    if not 0 <= minutes < math.inf:
        raise ValueError(text)
    return minutes, minutes


def _respelled(texts: pd.Categorical, flag: pd.arrays.BooleanArray) -> Bools:
    """Where yes is written otherwise than it mostly is, among the spellings that say no more than yes."""
    plain = texts.categories.str.lower().isin(["y", "yes", "t", "true", "1", "x"])
    spelling = pd.factorize(texts.categories.str.lower())[0][texts.codes]
    yes = flag.to_numpy(bool, na_value=False) & plain[texts.codes]
    return yes & (spelling != np.bincount(spelling[yes], minlength=1).argmax())
