"""Knowing an AnnData or a MuData, and opening their files. Only the second needs their packages."""

import os
import warnings
from typing import Any

from gcfm.common.optional import require
from gcfm.errors import InputError


def is_annotated(given: Any) -> bool:
    """Whether this is an AnnData or a MuData, or the path of one."""
    if isinstance(given, str | os.PathLike):
        return os.fspath(given).lower().endswith((".h5ad", ".h5mu"))
    return hasattr(type(given), "obs_names") and hasattr(type(given), "obsm")


def opened(given: Any) -> Any:
    """The AnnData or MuData itself, read from its file if need be."""
    if not isinstance(given, str | os.PathLike):
        return given
    path = os.fspath(given)
    if not os.path.isfile(path):
        raise InputError(f"there is no file {path}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of repeated names, which get a message of their own, and of old formats
        if path.lower().endswith(".h5mu"):
            read = require("mudata", "reading a .h5mu file").read_h5mu
        else:
            read = require("anndata", "reading a .h5ad file").read_h5ad
        try:
            return read(path)
        except MemoryError:
            raise
        except Exception as error:  # a damaged file can raise anything
            raise InputError(f"{path} cannot be read as a {path[-5:]} file: {error}") from None
