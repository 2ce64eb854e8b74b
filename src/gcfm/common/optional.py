"""Imports that wait until they are needed: packages that only some features use, and gcfm's own heavy parts."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

from gcfm.errors import MissingPackageError

_DISTRIBUTIONS = {"distributed": "dask[distributed]"}


def require(module: str, purpose: str) -> ModuleType:
    """Import `module`, or say how to install it. `purpose` starts the sentence, as in ``"drawing a plot"``."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        missing = (error.name or module).partition(".")[0]
        package = _DISTRIBUTIONS.get(missing, missing.replace("_", "-"))
        argument = f'"{package}"' if "[" in package else package
        raise MissingPackageError(f"{purpose} needs {package}; install it with: pip install {argument}") from None


def lazy(package: str, **homes: str) -> Callable[[str], Any]:
    """A `__getattr__` for a package, which imports each name from its home on first use. "" marks a subpackage."""

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{homes[name] or name}")
        return getattr(module, name) if homes[name] else module

    return get
