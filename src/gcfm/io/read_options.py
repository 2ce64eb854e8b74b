"""What a user can say about how to read an input."""

import codecs
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

from gcfm.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """The options of `gcfm.read` that a reader may need, and what the other inputs tell it.

    Attributes
    ----------
    one_layer
        Whether this input is one of several, and so is expected to be one layer.
    in_archive
        Whether it was unpacked from an archive.
    known
        The nodes of the other inputs. A first row that names one is no header.
    """

    format: str | None = None
    source: str | None = None
    target: str | None = None
    layer: str | None = None
    weight: str | Literal[False] | None = None
    columns: Sequence[str] | None = None
    layers: Sequence[str] | None = None
    encoding: str | None = None
    decimal: str | None = None
    one_layer: bool = False
    in_archive: bool = False
    known: frozenset[Hashable] = frozenset()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is {self.decimal!r}; expected '.' or ','")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, ValueError):
            raise InputError(f"there is no encoding {self.encoding!r}; expected one such as cp1252") from None

    @property
    def named(self) -> dict[str, str]:
        """The column that the user named for each role."""
        given = {"source": self.source, "target": self.target, "layer": self.layer, "weight": self.weight}
        return {role: str(name) for role, name in given.items() if name is not None and name is not False}


DEFAULTS = ReadOptions()
