"""Whatever a file holds, reading gives a sound table or a `TableError`, and nothing else."""

import gzip
import io
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from steadypca.io import TableError

TRIALS = 150
SCRAPS = [
    *',;\t| \n\r"#-.\0\\%$()é²٣',
    *["", "\n\n", "NA", "Total", "id", "date", "inf", "1e999", "1,234", "1.234,5", "007", "0x1F"],
    *["2019", "12 kg", "1e308", "9" * 30, "true", "Source: x", "\ufeff"],
]
OPTIONS = [
    *[{}] * 6,
    *({"header": line} for line in (0, 1, 3)),
    {"decimal": ","},
    {"delimiter": " "},
    {"totals": "drop"},
    {"columns": ["b", "a"]},
    {"include": ["a"], "missing": ["1"]},
]


def damaged_text(chance):
    width, delimiter = chance.randint(1, 5), chance.choice(",;\t| ")
    rows = [list("abcde"[:width])] * chance.randint(0, 2)
    for _ in range(chance.randint(0, 9)):
        rows.append([f"{chance.gauss(0, 50):.{chance.randint(0, 2)}f}" for _ in range(width)])
    tokens = [token for row in rows for token in [*" _ ".join(row).split(), "\n"]] or [""]
    for _ in range(chance.randint(0, 6)):
        position = chance.randrange(len(tokens))
        tokens[position : position + chance.randint(0, 2)] = [chance.choice(SCRAPS)]
    return "".join(tokens).replace("_", delimiter).encode(chance.choice(["utf-8", "utf-16"]))


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["a", "b"])
BINARIES = [
    gzip.compress(FRAME.to_csv().encode(), mtime=0),
    FRAME.assign(site="x").to_parquet(),
    saved(FRAME.to_excel),
    saved(lambda stream: np.save(stream, FRAME[:3])),
]


def damaged_binary(chance):
    content = bytearray(chance.choice(BINARIES))
    for _ in range(chance.randint(0, 3)):
        content[chance.randrange(len(content))] = chance.randrange(256)
    return bytes(content[: chance.choice([None, None, chance.randrange(len(content))])])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("damaged", [damaged_text, damaged_binary])
def test_only_clear_errors_come_out(read, damaged):
    outcomes = Counter()
    for seed in range(TRIALS):
        chance = random.Random(seed)
        try:
            table = read(damaged(chance), **chance.choice(OPTIONS))
        except TableError:
            outcomes["refused"] += 1
            continue
        outcomes["read"] += 1
        assert set(table.numbers.dtypes) == {np.dtype(float)}, seed
        assert not np.isinf(table.numbers.to_numpy()).any(), seed
        assert table.numbers.index.equals(table.labels.index), seed
        assert list(table.labels) == list(table.ignored), seed
        assert pd.Index([*table.numbers, *table.labels]).is_unique, seed
    assert min(outcomes["read"], outcomes["refused"]) > TRIALS / 10
