"""What a method is, which ones there are, and the parts that they share. Each is imported when first asked for."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from typing import ClassVar, Protocol, runtime_checkable

from gcfm.errors import InputError
from gcfm.methods.options import Options
from gcfm.multiplex import Multiplex
from gcfm.result import Result

__all__ = ["METHODS", "Method", "Options"]

METHODS = {
    "gcfm": ("gcfm.model", "GCFM"),
    "gcfm-published": ("gcfm.model.published", "PublishedGCFM"),
    "pmm": ("gcfm.baselines.pmm", "PMM"),
    "mdlpa": ("gcfm.baselines.mdlpa", "MDLPA"),
    "csnmf": ("gcfm.baselines.csnmf", "CSNMF"),
    "dmgi": ("gcfm.baselines.dmgi", "DMGI"),
    "hdmi": ("gcfm.baselines.hdmi", "HDMI"),
    "genlouvain": ("gcfm.baselines.genlouvain", "GenLouvain"),
}


@runtime_checkable
class Method(Protocol):
    """A frozen dataclass of settings that can find communities.

    Attributes
    ----------
    needs_k
        Whether the number of communities must be given.
    accepts
        Which of `features`, `layer_weights`, `resolution`, `min_size` and `fixed` it can use.
    """

    name: ClassVar[str]
    needs_k: ClassVar[bool]
    accepts: ClassVar[frozenset[str]]

    def run(self, network: Multiplex, options: Options) -> Result:
        """Find the communities of a network, with options that `gcfm.detect` has checked against it."""


def resolve(method: str | Method) -> Method:
    """The method of this name with its default settings. A method itself is returned as it is."""
    if isinstance(method, str) and method in METHODS:
        module, name = METHODS[method]
        return getattr(import_module(module), name)()
    if isinstance(method, type) or not isinstance(method, Method):
        raise InputError(f"unknown method {method!r}; expected one of {', '.join(METHODS)}")
    return method


def run(network: Multiplex, method: Method, options: Options) -> Result:
    """Run a method once, with options that have been checked against the network."""
    options.check_method(method)
    result = method.run(network, options)
    return replace(result, settings={**options.record(method), **result.settings})
