"""Fitted arrays live on the device of X, and results on the device of their input.

The methods themselves are written for NumPy: they see a view of the model on the host.
"""

import copy
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from steadypca.samples.device import Device, to_host

Method = TypeVar("Method", bound=Callable[..., Any])
Model = TypeVar("Model")


def move_fit(model: Any, device: Device | None) -> None:
    """Move the fitted numeric arrays to a device, if there is one and the class supports it."""
    if device and get_tags(model).array_api_support:
        for name, value in _fitted(model).items():
            if isinstance(value, np.ndarray) and value.dtype.kind == "f":
                setattr(model, name, device.put(value))


def fitted_device(model: Any) -> Device | None:
    for value in _needed(model).values():
        if device := fitted_device(value) if isinstance(value, BaseEstimator) else Device.of(value):
            return device
    return None


def on_host(model: Model) -> Model:
    """The fitted model itself or, if it lives on a device, a copy with NumPy arrays."""
    check_is_fitted(model)
    if fitted_device(model) is None:
        return model
    view = copy.copy(model)
    for name, value in _needed(model).items():
        setattr(view, name, on_host(value) if isinstance(value, BaseEstimator) else to_host(value))
    return view


def portable(method: Method) -> Method:
    """Let a method of a fitted model take X from any device, and answer on that device.

    Without an X, it answers on the device of the fit.
    """

    @wraps(method)
    def wrapper(model: Any, *arguments: Any, **keywords: Any) -> Any:
        view = on_host(model)
        device = home = None if view is model else fitted_device(model)
        if arguments or "X" in keywords:
            device = Device.of(arguments[0] if arguments else keywords["X"])
        if device is None and home is None:
            return method(model, *arguments, **keywords)
        if device != home and get_config()["array_api_dispatch"]:
            raise ValueError(
                f"Inputs passed to {type(model).__name__}.{method.__name__}() must use the same "
                "namespace and the same device as those passed to fit(), as scikit-learn's "
                "array_api_dispatch is on. Turn it off, or move X."
            )
        with config_context(array_api_dispatch=False):
            result = method(view, *arguments, **keywords)
        return device.put(result) if device and isinstance(result, np.ndarray) else result

    return cast(Method, wrapper)


def portable_change(method: Method) -> Method:
    """Let a method that alters the fitted arrays work on the host, and move them back."""

    @wraps(method)
    def wrapper(model: Any, *arguments: Any, **keywords: Any) -> Any:
        view, home = on_host(model), fitted_device(model)
        vars(model).update(_fitted(view))
        try:
            return method(model, *arguments, **keywords)
        finally:
            move_fit(model, home)

    return cast(Method, wrapper)


def _fitted(model: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(model).items() if name.endswith("_")}


def _needed(model: Any) -> dict[str, Any]:
    """`row_weights_` is as long as the table, and no method of a fitted model reads it."""
    return {name: value for name, value in _fitted(model).items() if name != "row_weights_"}
