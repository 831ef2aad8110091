"""`save` and `load`: a header in JSON, and the arrays that it names."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from steadypca.estimators.devices import on_host
from steadypca.estimators.saving.archive import (
    HEADER,
    ZIP_SIGNATURE,
    Archive,
    DamageError,
    write_arrays,
)
from steadypca.estimators.saving.kinds import Count, Reading, Writing, expect, unwrapped
from steadypca.estimators.saving.models import ANY_MODEL

VERSION = 1
"""Rises whenever a file gains anything that an earlier release would not understand."""


def save(model: Any, path: str | os.PathLike[str]) -> None:
    model = on_host(model)
    file = Writing(model)
    text = json.dumps({"version": VERSION, "model": ANY_MODEL.write(model, "model", file)})
    kernel = getattr(unwrapped(model), "kernel", None)
    try:  # Now is the time to learn that the file would not open.
        _read(text, Reading(file.arrays.__getitem__, _given(kernel)))
    except DamageError as error:
        raise ValueError(f"This model cannot be saved: {error}.") from error
    write_arrays(Path(path), {HEADER: np.array(text.encode()), **file.arrays})


def load(path: str | os.PathLike[str], *, kernel: Callable[..., float] | None = None) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one. No code in it can run.

    Parameters
    ----------
    path : str or path
    kernel : callable, optional
        The kernel of a model that was fitted with a Python function, which a file cannot hold.

    Returns
    -------
    estimator
        Fitted, but without `row_weights_`.

    Raises
    ------
    ValueError
        If the file is damaged, is no model, or is from a newer release.
    """
    with Path(path).open("rb") as file:
        try:
            archive = Archive(file) if file.read(len(ZIP_SIGNATURE)) == ZIP_SIGNATURE else None
            if archive is None or HEADER not in archive:
                raise ValueError("This is not a steadypca model.")
            header = archive.pop(HEADER)
            expect(header.dtype.kind == "S" and not header.shape, "its header", "text")
            model = _read(header.item(), Reading(archive.pop, _given(kernel)))
            if archive.unread:
                raise DamageError(f"nothing in it refers to {next(iter(archive.unread))[:80]!r}")
        except DamageError as error:
            raise ValueError(f"{path}: The model is damaged: {error}.") from error
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error
    return model


def _given(kernel: Any) -> dict[str, Any]:
    return {"kernel": kernel} if callable(kernel) else {}


def _read(text: str | bytes, file: Reading) -> Any:
    try:
        header = _parse(text)
        expect(isinstance(header, dict), "its header", "a record")
        if (version := Count(1).read(header.get("version"), "its version", file)) > VERSION:
            raise ValueError(
                f"The model is in format version {version}, and this release reads up to "
                f"version {VERSION}. Upgrade steadypca."
            )
        return ANY_MODEL.read(header.get("model"), "model", file)
    except RecursionError as error:
        raise DamageError("its header is nested too deeply") from error


def _parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise DamageError("its header is not JSON") from error
