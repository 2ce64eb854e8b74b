"""The one guard for packages that only some features need."""

from importlib import import_module
from types import ModuleType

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
