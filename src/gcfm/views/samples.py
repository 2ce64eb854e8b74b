"""Each view as a matrix of numbers, and which sample each of its rows belongs to."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.common.text import clipped, counted
from gcfm.errors import InputError
from gcfm.views.preparation import LARGEST, Preparation, Rows

# What a column of sample names is called. These tell it from a measurement where the names are numbers.
SAMPLE_TITLE = re.compile(r"(?i)(.*[ _.-])?id|(sample|cell|patient|subject)[ _.-]?(id|name)?|barcode|name|node")


@dataclass(frozen=True, eq=False)
class Measured:
    """A view as it was given.

    Attributes
    ----------
    matrix, samples, columns
        The values, and the names of their rows and columns if they have any.
    preparation
        What the source says that the values need.
    graph
        The neighbours of the samples, if they are known already. If nothing else is, it is the `matrix` too.
    source
        Where in its container the matrix was found, for the summary.
    """

    name: str
    matrix: Rows
    samples: Sequence[Hashable] | None = None
    columns: Sequence[Hashable] | None = None
    preparation: Preparation | None = None
    graph: sp.csr_array | None = None
    source: str = ""

    def __post_init__(self) -> None:
        what, matrix = f"the view {self.name!r}", self.matrix
        if 0 in matrix.shape:
            raise InputError(f"{what} has {counted(matrix.shape[0], 'row')} and {counted(matrix.shape[1], 'column')}")
        if self.samples is not None and len(set(self.samples)) < len(self.samples):
            name, times = Counter(self.samples).most_common(1)[0]
            raise InputError(f"{what} has {times:,} rows for the sample {name!r}; give each sample one row and name")
        values = matrix.data if sp.issparse(matrix) else matrix
        extremes = (float(extreme.reduce(values, None, initial=0)) for extreme in (np.fmin, np.fmax))
        if max(map(abs, extremes)) > LARGEST:
            row, column = (int(at[0]) for at in (abs(matrix) > LARGEST).nonzero())
            value = "an infinite value" if np.isinf(matrix[row, column]) else f"the value {matrix[row, column]:g}"
            sample = f"row {row}" if self.samples is None else f"the sample {self.samples[row]!r}"
            title = column if self.columns is None else self.columns[column]
            raise InputError(
                f"{what} has {value} for {sample} in column {title!r}"
                f"; expected a number below {LARGEST:g}, or NaN for a gap"
            )


def from_matrix(name: str, given: Any) -> Measured:
    return Measured(name, numbers(name, given))


def from_frame(name: str, frame: Any) -> Measured:
    """From pandas or Polars. The index names the samples, or else a column such as id, or a first one of text."""
    titles, index = list(frame.columns), getattr(frame, "index", None)
    unnamed = index is None or (type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1))
    samples = None if unnamed or index is None else index.tolist()
    if unnamed and len(titles) > 1 and len(frame):
        cells, every = getattr(frame, "iloc", frame), range(len(titles))
        keys = [at for at in every if SAMPLE_TITLE.fullmatch(str(titles[at])) and not isinstance(cells[0, at], float)]
        if keys or isinstance(cells[0, 0], str) or titles[0] in ("", "Unnamed: 0", "index"):
            key = keys[0] if keys else 0
            samples, frame = cells[:, key].to_list(), cells[:, [at for at in every if at != key]]
            del titles[key]
    if samples is not None and any(sample is None or sample != sample for sample in samples):
        raise InputError(f"the view {name!r} has a row with no sample name")
    if titles and hasattr(frame, "iloc") and all(getattr(x, "fill_value", None) == 0 for x in frame.dtypes):
        return Measured(name, numbers(name, frame.sparse.to_coo()), samples, titles)
    values = frame.to_numpy()
    if values.dtype == object:
        for title, column in zip(titles, values.T, strict=True):
            if (text := next((cell for cell in column if isinstance(cell, str)), None)) is not None:
                raise InputError(
                    f"the view {name!r} has the text {clipped(text)!r} in column {title!r}; expected only numbers. "
                    "Leave the column out, or turn its categories into columns of 0 and 1"
                )
        values = values if index is None else frame.to_numpy(na_value=np.nan)
    return Measured(name, numbers(name, values), samples, titles)


def numbers(name: str, given: Any) -> Rows:
    """An array or a CSR array, which shares the memory of what was given if it can."""
    if hasattr(given, "detach"):
        given = given.detach().cpu().to_dense()
    try:
        if np.ma.isMaskedArray(given):
            given = np.ma.filled(given.astype(np.float64), np.nan)
        matrix: Rows = sp.csr_array(given) if sp.issparse(given) else np.asarray(given)
        if matrix.dtype.kind not in "biufO" or matrix.ndim not in (1, 2):
            raise TypeError
        matrix = matrix.astype(np.float64) if matrix.dtype in (object, np.float16) else matrix
    except (TypeError, ValueError):
        raise InputError(
            f"the view {name!r} must be a matrix or a table of numbers with a row for each sample"
        ) from None
    if sp.issparse(matrix) and not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix if matrix.ndim == 2 else matrix.reshape(-1, 1)


def matched(
    views: Sequence[Measured], order: Sequence[Hashable] = ()
) -> tuple[Sequence[Hashable], list[NDArray[np.intp]]]:
    """All samples, first in `order` and then as they appear, and where each view's rows are among them."""
    named = [view for view in views if view.samples is not None]
    place = {sample: at for at, sample in enumerate(dict.fromkeys(order))}
    rows = {
        view: np.fromiter((place.setdefault(sample, len(place)) for sample in view.samples or ()), np.intp)
        for view in named
    }
    uses = np.bincount(np.concatenate(list(rows.values()))) if named else np.zeros(0)
    for view in named if len(named) > 1 else []:
        if uses[rows[view]].max() == 1:
            other, samples = named[view is named[0]], list(place)
            raise InputError(
                f"the view {view.name!r} shares no sample with the others: it has {samples[rows[view][0]]!r}, and "
                f"{other.name!r} has {samples[rows[other][0]]!r}. Name them alike, with a row for each"
            )

    first = (named or views)[0]
    n = first.matrix.shape[0]
    for view in views:
        if view.samples is not None:
            continue
        if any(not np.array_equal(at, np.arange(n)) for at in rows.values()):
            raise InputError(
                f"the view {view.name!r} has no sample names, and the others differ in their samples or their order. "
                "Give it as a table with the samples' names"
            )
        if view.matrix.shape[0] != n:
            turned = view.matrix.shape[1] in first.matrix.shape
            raise InputError(
                f"the view {view.name!r} has {counted(view.matrix.shape[0], 'row')} and {first.name!r} has {n:,}; "
                "expected a row for each sample. Mark a missing sample by a row of NaN, or give tables with the "
                "samples' names" + ". If the samples are its columns, transpose it" * turned
            )
    return list(place) if named else range(n), [rows.get(view, np.arange(n)) for view in views]
