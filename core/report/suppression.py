"""Hide small cells, and the cells from which subtraction would reveal one.

Each count (a cell's size, hits or misses) is a set of stops. Cells are released one at a time, the earliest
tables and largest cells first. A cell is held back if

1. one of its counts is small;
2. a released count, less the released cells of one table inside it, would leave a small remainder; or
3. sums and differences of released counts, over all tables, would give a small count of another cell.
"""

import numpy as np
from scipy import sparse

from core.arrays import Bools, Floats, Ints
from core.report.estimates import Cell, Estimates

_IN_SPAN = 1e-5  # of squared length, which is in stops; rounding error stays far below it


def suppress(estimates: Estimates, min_cell: int) -> Estimates:
    """Counts from 1 to `min_cell` - 1 are small. Nothing is hidden when `min_cell` is 0.

    Agencies share no stops, and no cell may span two, so each is dealt with apart.
    """
    cells: dict[str | None, dict[Cell, None]] = {}
    for estimate in estimates:
        cells.setdefault(estimate.by.get("agency"), {}).update(dict.fromkeys(estimate.cells))
    hidden = {cell for own in cells.values() for cell in cells_to_hide(list(own), min_cell)}
    return Estimates(e.hidden() if hidden.intersection(e.cells) else e for e in estimates)


def cells_to_hide(cells: list[Cell], min_cell: int) -> set[Cell]:
    if min_cell <= 1 or not cells:
        return set()
    disclosure = _Disclosure(cells, min_cell)
    order = {kind: place for place, kind in enumerate(dict.fromkeys(map(_kind, cells)))}
    for cell in cells:
        if cell.exempt:
            disclosure.release(cell, force=True)
    # Tables come in the order that the study made them, which is their order of importance.
    queue = sorted((c for c in cells if not c.exempt), key=lambda c: (order[_kind(c)], -len(c.rows)))
    hidden = {cell for cell in queue if not disclosure.release(cell)}
    return hidden | disclosure.telling_zeros()


def _kind(cell: Cell) -> tuple[object, bool]:
    return cell.table, cell.hits is None


class _Disclosure:
    """What a reader can work out from the cells released so far."""

    def __init__(self, cells: list[Cell], min_cell: int) -> None:
        self.min_cell = min_cell
        sets: list[Ints] = []
        families: dict[object, int] = {}
        family: list[int] = []
        exempt: list[bool] = []
        # The same stops may be published with their hits and without. Their number is then one count.
        numbers: dict[object, int] = {}
        self.counts_of: dict[Cell, list[int]] = {cell: [] for cell in cells}
        for cell in cells:
            parts = [cell.rows]
            if cell.hits is not None:
                parts += [cell.hits, np.setdiff1d(cell.rows, cell.hits, assume_unique=True)]
            for part, members in enumerate(parts):
                number = numbers.setdefault((cell.table, part, cell.rows[0] if len(cell.rows) else cell), len(sets))
                self.counts_of[cell].append(number)
                if number == len(sets):
                    sets.append(members)
                    exempt.append(cell.exempt)
                    family.append(families.setdefault((cell.table, part), len(families)))
        self.family = np.array(family)
        self.overlap = _overlaps(sets)
        self.size = self.overlap.diagonal().copy()
        self.exempt = np.array(exempt)
        self.protected = self._small(self.size) & ~self.exempt
        self.released = np.zeros(len(sets), bool)
        self.remainder = np.tile(self.size, (len(families), 1))
        # Gram-Schmidt on the released sets: a count is known once nothing of its set lies outside their span.
        self.basis, self.rank, self.unknown = np.zeros_like(self.overlap), 0, self.size.copy()

    def release(self, cell: Cell, *, force: bool = False) -> bool:
        counts = [count for count in self.counts_of[cell] if not self.released[count]]
        families = self.family[counts]
        sizes = self.size[counts, None]
        remainder = self.remainder[families] - sizes * (self.overlap[counts] == sizes)
        if not force and (
            self.protected[counts].any()
            or (self._small(remainder) & (remainder < self.remainder[families]) & self.released).any()
            or self._small(self.remainder[:, counts]).any()
        ):
            return False
        rank, unknown = self.rank, self.unknown
        for count in counts:
            if unknown[count] > _IN_SPAN:
                residual = self.overlap[count] - self.basis[:rank, count] @ self.basis[:rank]
                self.basis[rank] = residual / np.sqrt(unknown[count])
                rank, unknown = rank + 1, unknown - self.basis[rank] ** 2
        if not force and (self.protected & (unknown <= _IN_SPAN) & (self.unknown > _IN_SPAN)).any():
            return False
        self.rank, self.unknown = rank, unknown
        self.remainder[families], self.released[counts] = remainder, True
        return True

    def telling_zeros(self) -> set[Cell]:
        """A small exempt total may fall in one group. The other groups' zeros would then point to it."""
        small_totals = self.exempt & self._small(self.size)
        inside = self.protected & (self.overlap[small_totals] == self.size).any(axis=0)
        zeros = np.isin(self.family, self.family[inside]) & (self.size == 0) & ~self.exempt
        return {cell for cell, counts in self.counts_of.items() if zeros[counts].any()}

    def _small(self, counts: Floats) -> Bools:
        return (counts > 0) & (counts < self.min_cell)


def _overlaps(sets: list[Ints]) -> Floats:
    """How many stops each pair of sets shares. Stops that lie in the same sets are merged first, for speed."""
    rows = max(int(members.max(initial=0)) for members in sets) + 1
    signature = np.zeros(rows, np.uint64)
    for members, mark in zip(sets, np.random.default_rng(0).integers(2**63, size=len(sets)), strict=True):
        signature[members] += np.uint64(mark)
    _, first, alike = np.unique(signature, return_index=True, return_counts=True)
    weight = np.zeros(rows)
    weight[first] = alike
    kept = [members[weight[members] > 0] for members in sets]
    columns, ends = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
    member = sparse.csr_array((np.ones(len(columns)), columns, ends), (len(sets), rows))
    return (member.multiply(weight).tocsr() @ member.T).toarray()
