"""Finding the names of a table or a mapping among a network's nodes."""

from __future__ import annotations

import unicodedata
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

# Spaces that do not break, and characters without width that pasting and joining files leave behind.
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})


def as_printed(name: Hashable) -> str:
    """The same text for names that print alike, as the two encodings of an é do."""
    text = str(name)
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_INVISIBLE))


def node_positions(names: Sequence[Hashable], nodes: Sequence[Hashable]) -> NDArray[np.intp]:
    """Where each name is among the nodes, or -1. With no equal node, one that prints alike will do, as 7 for "7"."""
    exact = {node: at for at, node in enumerate(nodes)}
    found = np.array([exact.get(name, -1) for name in names], np.intp)
    if len(missed := np.flatnonzero(found < 0)):
        alike = {as_printed(node): at for at, node in enumerate(nodes)}
        found[missed] = [alike.get(as_printed(names[row]), -1) for row in missed.tolist()]
    return found
