"""Put the rows of a file on the workers of a Dask scheduler."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.io.stored import Account, Reading
from steadypca.io.table import TableError

try:
    from distributed import Client

    from steadypca.samples.cluster import Cluster
except ImportError as error:
    raise ValueError("A scheduler needs Dask: pip install 'steadypca[dask]'") from error


def connect(address: str) -> Any:
    """Return a client, which is Dask's default until it is closed."""
    try:
        client = Client(address)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address}: {error}") from error
    if not client.nthreads():
        client.close()
        raise ValueError(f"The Dask scheduler at {address} has no workers. Start some first.")
    return client


def read_by_workers(client: Any, reading: Reading, account: Account) -> Cluster:
    """Let the workers read the file's parts in each pass. A first pass counts their rows."""
    parts = [replace(reading, part=part) for part in range(len(reading.file.part_rows or []))]
    accounts = client.gather(client.map(_survey, parts, pure=False))
    for own in accounts:
        account.row_numbers.join(own.row_numbers)
        account.notes += own.notes
    lengths = [len(own.row_numbers) for own in accounts]
    return Cluster.of_parts(parts, lengths, len(reading.file.columns))


def send_to_workers(client: Any, arrays: Iterable[Array], columns: int) -> Cluster:
    """Text can be read only from its start, so it is parsed here and kept by the workers."""
    futures, lengths = [], []
    for array in arrays:
        futures += client.scatter([np.ascontiguousarray(array)], hash=False)
        lengths.append(len(array))
    return Cluster.of_parts(futures, lengths, columns)


def _survey(part: Reading) -> Account:
    if part.stamp is not None and not part.stamp.path.exists():
        raise TableError(f"the workers cannot see {part.stamp.path}. Put it on a shared disk.")
    account = Account()
    for _ in account.numbers_of(part.chunks()):
        pass
    return account
