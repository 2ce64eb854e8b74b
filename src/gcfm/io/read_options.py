"""What a user can say about how to read an input."""

import codecs
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from gcfm.errors import InputError
from gcfm.io.names import find_named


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
    layer: str | tuple[str, ...] | None = None
    weight: str | Literal[False] | None = None
    columns: Sequence[str] | None = None
    layers: Sequence[str] | None = None
    encoding: str | None = None
    decimal: str | None = None
    time: str | None = None
    window: Any = None
    two_mode: bool | None = None
    distances: bool | None = None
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
        return self.named_among(())

    def named_among(self, titles: Sequence[str]) -> dict[str, str]:
        """As `named`. Further columns of the layer have the roles ``layer 2`` and so on.

        Commas separate those columns, unless one of the `titles` has them in it.
        """
        layers = self.layer if isinstance(self.layer, tuple) else () if self.layer is None else (str(self.layer),)
        if isinstance(self.layer, str) and find_named(titles, self.layer) is None:
            layers = tuple(name.strip() for name in self.layer.split(","))
        given = {"source": self.source, "target": self.target, "weight": self.weight, "time": self.time}
        given |= {f"layer {at}" if at > 1 else "layer": name for at, name in enumerate(layers, 1)}
        return {role: str(name) for role, name in given.items() if name is not None and name is not False}

    def refuse_columns(self, what: str, understood: Sequence[str] = ()) -> None:
        """Refuse the options about columns that would do nothing to an input, which the message calls `what`."""
        given = [role.split()[0] for role in self.named] + ["columns"] * bool(self.columns)
        if unused := [option for option in given if option not in understood]:
            raise InputError(f"{what} has no column or attribute for the option {unused[0]} to name; leave it out")


DEFAULTS = ReadOptions()
