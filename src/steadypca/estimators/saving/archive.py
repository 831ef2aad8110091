"""Named arrays in an .npz file: the same bytes for the same arrays, and no trust in a file."""

import math
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from steadypca.arrays import Array
from steadypca.atomic import atomic_files

HEADER = "steadypca"
"""The first array of a model, whose name tells the file from any other .npz."""

ZIP_SIGNATURE = b"PK\x03\x04"
_FIRST_NAME = 30
"""Where a ZIP file has the name of its first member."""

_NPY_HEADER = re.compile(
    rb"\{'descr': '([<|](?:b1|[iu][1248]|f[248]|[mM]8\[\d{0,9}[A-Za-z]{1,2}\]|S[1-9]\d{0,8}))', "
    rb"'fortran_order': (True|False), 'shape': \(((?:\d{1,18},? ?){0,8})\), \} *\n"
)
"""All that is ever written. NumPy's own reader allocates whatever a header claims."""

_NPY_START = npy.magic(1, 0)
_UNIX = 3


class DamageError(Exception):
    """What is wrong with a file, as a clause."""


def holds_model(path: Path) -> bool:
    """Whether a file starts as a saved model does. A pipe is left unread."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(2 * _FIRST_NAME)
    return start.startswith(ZIP_SIGNATURE) and start.startswith(
        f"{HEADER}.npy".encode(), _FIRST_NAME
    )


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    with atomic_files([path]) as drafts, zipfile.ZipFile(drafts[path], "w") as archive:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")  # Dated 1980, not today.
            member.create_system = _UNIX
            with archive.open(member, "w", force_zip64=True) as file:
                # The order in memory is kept, since the last bit of a product depends on it.
                little = array.astype(array.dtype.newbyteorder("<"), order="K")
                npy.write_array(file, little, version=(1, 0), allow_pickle=False)


class Archive:
    """An open file's arrays. Together they cannot take more memory than the file has bytes."""

    def __init__(self, file: IO[bytes]) -> None:
        self._room = file.seek(0, os.SEEK_END)
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise DamageError("it is cut short, or its table of contents is broken") from error
        self.unread = {member.filename: member for member in self._zip.infolist()}

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.unread

    def pop(self, name: str) -> Array:
        if name not in self:
            raise DamageError(f"it lacks the array {name}")
        member = self.unread.pop(f"{name}.npy")
        if member.compress_type != zipfile.ZIP_STORED:
            raise DamageError(f"{name} is compressed, and a model file never is")
        self._room -= max(member.file_size, member.compress_size)
        if self._room < 0 or member.header_offset < 0:
            raise DamageError(f"{name} claims more bytes than the file has")
        try:
            content = self._zip.read(member)
        except (zipfile.BadZipFile, EOFError, RuntimeError, ValueError, OverflowError) as error:
            raise DamageError(f"the bytes of {name} have changed") from error
        return _parse(content, name)


def _parse(content: bytes, name: str) -> Array:
    start = len(_NPY_START) + 2
    header = _NPY_HEADER.match(content, start) if content.startswith(_NPY_START) else None
    if header is None or header.end() - start != int.from_bytes(
        content[start - 2 : start], "little"
    ):
        raise DamageError(f"{name} is not an array of plain numbers")
    try:
        dtype, shape = np.dtype(header[1].decode()), [*map(int, re.findall(rb"\d+", header[3]))]
        if math.prod(shape) * dtype.itemsize != len(content) - header.end():
            raise DamageError(
                f"{name} claims the shape {tuple(shape)}, which its bytes do not fill"
            )
        array = np.frombuffer(content, dtype, offset=header.end())
        array = array.reshape(shape, order="F" if header[2] == b"True" else "C")
    except (TypeError, ValueError) as error:
        raise DamageError(f"{name} has an impossible type or shape") from error
    return array.astype(dtype.newbyteorder("="), order="K")
