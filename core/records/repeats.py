"""The same stop, given twice, counted once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints
from core.errors import InputError
from core.records.ledger import Ledger
from core.records.stacking import taken_apart


def each_stop_once(stops: pd.DataFrame, series: Ints, sources: list[str], ledger: Ledger) -> pd.DataFrame:
    """Drop repeats and sort, so that results depend on the stops and not on how they were filed.

    A serial number identifies a stop within its `series`. Two people stopped together can match in every
    other field, so rows without one are repeats only across files. Column `source` indexes `sources`.
    """
    serial = pa.array(stops["serial"])
    serial = serial if pa.types.is_floating(serial.type) else pc.utf8_ltrim(serial, "0")  # which a resaved copy loses
    serial = pc.rank(serial, tiebreaker="dense").to_numpy().astype(np.int64)
    key = series * (len(stops) + 1) + np.where(stops["serial"].isna(), 0, serial)
    shared_key = pd.Series(key).duplicated(keep=False).to_numpy()
    rivals = stops[shared_key]
    content = np.zeros(len(stops), np.uint64)
    content[shared_key] = pd.util.hash_pandas_object(
        rivals.drop(columns="source").assign(serial=serial[shared_key]), index=False
    )
    rivals = rivals[["source", "year", "serial"]].assign(key=key[shared_key], content=content[shared_key])
    numbered = rivals["serial"].notna()
    rivals["copy"] = rivals.groupby(["source", "content"]).cumcount().where(~numbered, 0)
    repeat = rivals.duplicated(["content", "copy"])
    _refuse_rival_versions(rivals[numbered], sources)
    for source, rows in rivals[numbered & ~repeat].groupby("source"):
        treatment = "shared by stops that differ; all kept"
        ledger.note(sources[source], "serial number", treatment, rows.duplicated("key", keep=False))
    order = np.lexsort((content, key))
    if repeat.any():
        ledger.record("Repeats of a stop already read", -int(repeat.sum()))
        order = order[~np.isin(order, rivals.index[repeat])]
    # Column by column, so that the rows are never held twice.
    columns = taken_apart(stops)
    del columns["source"]
    return pd.DataFrame({name: columns.pop(name).array.take(order) for name in list(columns)}, copy=False)


def _refuse_rival_versions(rivals: pd.DataFrame, sources: list[str]) -> None:
    versions = rivals.drop_duplicates(["source", "content"])
    in_all = versions.groupby("key")["content"].transform("nunique")
    in_own_file = versions.groupby(["key", "source"])["content"].transform("size")
    disputed = versions[in_own_file < in_all]
    if len(disputed):
        example = versions[versions["key"] == disputed["key"].iloc[0]]
        names = " and ".join(sources[source] for source in example["source"].unique())
        serial, year = str(example["serial"].iloc[0]).removesuffix(".0"), example["year"].iloc[0]
        raise InputError(
            f"{names} give different details under the same serial number for {disputed['key'].nunique():,} "
            f"stops, such as number {serial}{f' of {year:.0f}' * bool(year == year)}. "
            "They look like two versions of one year. Give only one of them."
        )
