"""What `aim`, `reach` and `look` ask of the rows of a mixer. It takes no memory until they do."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.chains import PackedChain
from sprue.animation.records import taken
from sprue.animation.state import Goal
from sprue.core.arrays import Array
from sprue.kernels.chains import CHAIN, GOAL, Chains


class Goals:
    """A column of goals for each chain that some row bends. `which` is always a (k,) array of rows."""

    def __init__(self, chains: list[PackedChain], records: Array) -> None:
        self.chains, self.records = chains, records
        """(n, g) `GOAL`s, with the columns in the order in which they are solved."""
        self.arrays = _pack(chains)

    @classmethod
    def none(cls, count: int) -> "Goals":
        """Create `count` rows with no goal."""
        return cls([], np.zeros((count, 0), GOAL))

    def take(self, which: Array) -> "Goals":
        """Return a copy of some rows, in this order. Each -1 among `which` stands for a row with no goal."""
        return Goals(self.chains, taken(self.records, which))

    def set(self, which: Array | slice, chain: PackedChain, **fields: ArrayLike) -> None:
        """Give some rows a goal, in place of any of the same kind for the same joint."""
        column = next((k for k, known in enumerate(self.chains) if known.chain == chain.chain), None)
        column = self._add(chain) if column is None else column
        self.release(which, chain.chain.kind, chain.chain.joint, column)
        for name, values in fields.items():
            self.records[name][which, column] = values

    def release(self, which: Array | slice, kind: str, joint: str, but: int = -1) -> None:
        """Take from some rows their goal of one kind for one joint, unless it is in the column `but`."""
        for column, known in enumerate(self.chains):
            if (known.chain.kind, known.chain.joint) == (kind, joint) and column != but:
                self.records["weight"][which, column] = 0

    def of_row(self, row: int) -> tuple[Goal, ...]:
        """Return the goals of one row."""

        def goal(known: PackedChain, record: Any) -> Goal:
            point, pole, angles = (tuple(record[name].tolist()) for name in ("point", "pole", "angles"))
            weight, soften = float(record["weight"]), float(record["soften"])
            return Goal(known.chain, point, weight, pole if record["has_pole"] else None, soften, angles)

        return tuple(
            goal(*each) for each in zip(self.chains, self.records[row], strict=True) if each[1]["weight"]
        )

    def _add(self, chain: PackedChain) -> int:
        """Add a column, drop those that no row uses, and return the new one's number."""
        used = np.flatnonzero(self.records["weight"].any(0)).tolist()
        columns = sorted([*((self.chains[k], k) for k in used), (chain, -1)], key=lambda each: each[0].order)
        records = np.zeros((len(self.records), len(columns)), GOAL)
        for new, (_, old) in enumerate(columns):
            if old >= 0:
                records[:, new] = self.records[:, old]
        self.chains, self.records = [known for known, _ in columns], records
        self.arrays = _pack(self.chains)
        return [old for _, old in columns].index(-1)


def _pack(chains: list[PackedChain]) -> Chains:
    records = np.concatenate([np.zeros(0, CHAIN), *(chain.record for chain in chains)], dtype=CHAIN)
    records["first"] = np.cumsum(records["count"]) - records["count"]
    carried = [joints for chain in chains for joints in chain.carried]
    edges = np.cumsum([0, *map(len, carried)])
    links = np.column_stack([[joint for chain in chains for joint in chain.joints], edges[:-1], edges[1:]])
    return records, links.astype(np.int32), np.concatenate([[], *carried]).astype(np.int32)
