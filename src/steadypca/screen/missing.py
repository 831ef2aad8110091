"""Where cells are missing, whether enough is left, and which rows to learn from."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, InMemory, Sample
from steadypca.samples.chance import choose_rows, uniform
from steadypca.screen.columns import ColumnNames, name_column, refuse_infinity
from steadypca.screen.filling import with_draws
from steadypca.screen.learning import learn

RARE = 0.1
"""A subsample is topped up until each column has values in this share of it, or EM would crawl."""

FIRST_ROWS = 1000
"""EM takes its many early steps on this many rows."""

ROWS_PER_ROOT, ROWS_PER_COLUMN = 45, 10
"""Its last few steps take so many rows times the root of n, or times d if that is more.
The model's error reaches the fit only through the missing cells, so it needs far fewer than n."""

MOST_CELLS = 5_000_000
"""The bound on those rows, which are held in memory."""

LEAST_OBSERVED = 0.2
"""Of all cells. In simulations variances are 10% off at a fifth, and EM stalls at a tenth."""


@dataclass(frozen=True)
class Gaps:
    """How many cells each row lacks, and how many values each column has."""

    per_row: Index
    observed: Index

    @classmethod
    def of(cls, raw: Sample, names: ColumnNames) -> "Gaps":
        """One pass over all rows, masked or not, which refuses infinity and empty columns."""
        columns = raw.shape[1]

        def count(block: Block) -> tuple[list[Index], Index, int]:
            missing = np.isnan(block.values)
            per_row = missing.sum(axis=1, dtype=np.min_scalar_type(columns))
            lacking = missing.sum(axis=0, dtype=np.min_scalar_type(len(block))).astype(np.intp)
            return [per_row], len(block) - lacking, int(np.isinf(block.values).any())

        per_row, observed, infinite = Sample(raw.storage).reduce(count)
        if infinite:
            refuse_infinity(Sample(raw.storage), names)
        if len(empty := np.flatnonzero(observed == 0)):
            others = f", and so is every cell of {len(empty) - 1} more" if len(empty) > 1 else ""
            raise ValueError(
                f"Every cell of {name_column(empty[0], names)} is missing{others}. "
                "Leave out the columns that have no values."
            )
        return cls(np.concatenate(per_row), observed)

    @property
    def empty_rows(self) -> Index:
        return np.flatnonzero(self.per_row == len(self.observed))

    def subsample(self, raw: Sample, size: int, seed: int) -> Sample:
        """About `size` of the rows that count, and more where a column would have few values."""
        rows = choose_rows(raw.shape[0], size, seed, raw.counting.weights)
        rare = np.flatnonzero(self.observed < RARE * raw.shape[0])
        if len(rare) and size < raw.shape[0]:
            chances = np.minimum(RARE * size / self.observed[rare], 1)

            def pick(block: Block) -> tuple[list[Index]]:
                wanted = (~np.isnan(block.values[:, rare]) * chances).max(axis=1)
                return ([block.rows[uniform(block.rows, seed) < wanted]],)

            rows = np.union1d(rows, np.concatenate(raw.reduce(pick)[0]))
        rows = rows[~np.isin(rows, raw.counting.masked)]
        return raw.over(InMemory(raw.storage.take(rows), raw.storage.block))

    def impute(self, raw: Sample, medians: Array, spreads: Array, seed: int) -> Sample:
        """Learn a model of (X - medians) / spreads, and fill the sample with its draws."""
        rows, columns = raw.shape
        share = self.observed.sum() / ((rows - len(self.empty_rows)) * columns)
        if share < LEAST_OBSERVED:
            raise ValueError(
                f"{1 - share:.0%} of the cells of X are missing, which leaves too little to tell "
                "how its columns covary. Leave out the emptiest columns or rows."
            )
        units = np.where(spreads > 0, spreads, 1)
        most = min(max(MOST_CELLS // columns, FIRST_ROWS), rows)

        def subsample(size: float) -> Sample:
            return self.subsample(raw, int(min(size, most)), seed).shifted(medians).scaled(units)

        # A covariance is learnt from pairs of cells: keep their number as if 30% were missing.
        first = FIRST_ROWS * max(0.7 / share, 1) ** 2
        later = min(max(ROWS_PER_ROOT * rows**0.5, ROWS_PER_COLUMN * columns, first), most)
        sizes = [first, later] if later > 1.5 * first else [later]
        imputer = learn(list(map(subsample, sizes)), raw.count, seed)
        return with_draws(raw, imputer, medians, spreads, self.per_row, seed)


def refuse_unlinked(subsample: Array, names: ColumnNames) -> None:
    """No model can tell how two groups of columns covary if no row has a value in both."""
    observed = ~np.isnan(subsample)
    first = int(observed.sum(axis=0).argmax())
    linked, count = np.arange(observed.shape[1]) == first, 0
    while count < (count := int(linked.sum())) < len(linked):
        linked = observed[observed[:, linked].any(axis=1)].any(axis=0)
    if not linked.all():
        raise ValueError(
            f"Too many cells are missing to relate {name_column(first, names)} to "
            f"{name_column(int(linked.argmin()), names)}: next to no rows have values in both, "
            "and no other columns link them. Analyse such groups of columns apart."
        )
