"""From a matrix of measurements to points: the transformation that its field would choose, and principal components."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from gcfm import tuning
from gcfm.clustering.spectrum import principal_components
from gcfm.common.text import counted
from gcfm.compute.parallel import blocks, each
from gcfm.core.view_network import PreparedView
from gcfm.errors import InputError

Preparation = Literal["counts", "proteins", "words", "measurements", "prepared"]
Rows = Any  # samples x columns, as a NumPy array or a SciPy CSR array

LARGEST = 1e30  # Beyond this, a value stands for a gap or an overflow, and its powers would not fit in a number.
_FITTED_ON = 20_000  # samples that a transformation and the components are fitted to
_VALUES = 2**22  # numbers that are handled at once
_MOST_COLUMNS = 2_000  # the usual number of highly variable genes
_SMALLEST_PANEL, _LARGEST_PANEL = 5, 300  # proteins in a panel of antibodies
_SKEWED = 0.7  # the skewness from which the typical column has a long right tail
_LARGEST_LOGARITHM = 20
_FARTHEST = 5  # standard deviations, so that a few huge values do not make a component of their own
_MODALITIES: dict[str, Preparation] = {
    **dict.fromkeys(["rna", "gex", "gene expression"], "counts"),
    **dict.fromkeys(["adt", "prot", "protein", "antibody capture"], "proteins"),
    **dict.fromkeys(["atac", "peaks"], "words"),
}


class Transformation(NamedTuple):
    apply: Callable[[Rows], Rows]
    description: str


def prepare_view(name: str, matrix: Rows, kind: Preparation | None = None) -> tuple[PreparedView, str]:
    """The view, with the rows of `matrix` that say anything, and a sentence on what was done.

    The matrix is only read, a block of rows at a time. So a sparse one stays sparse, and none is copied whole.
    """
    rng = np.random.default_rng(0)
    gaps, filled = (np.concatenate(part) for part in zip(*_by_block(_gaps_and_values, matrix), strict=True))
    rows = np.flatnonzero(gaps < matrix.shape[1])
    if len(rows) < 3:
        raise InputError(f"the view {name!r} has values for {counted(len(rows), 'sample')}; expected at least 3")
    chosen = np.sort(rng.permutation(rows)[:_FITTED_ON])
    sample = matrix[chosen].astype(np.float64, copy=False)
    fill = _filler(sample) if gaps[rows].any() else lambda x: x
    sample = fill(sample)
    if not _varies(sample).any():
        raise InputError(f"the view {name!r} has no variance: all its samples have the same values. Leave it out")

    kind = kind or recognise(sample, name)
    if kind in ("counts", "proteins", "words"):
        if sample.min() < 0:
            raise InputError(f"the view {name!r} has negative values, so it cannot be prepared as {kind}")
        # A sample in which nothing was counted was not measured.
        rows, sample = np.flatnonzero(filled), sample[filled[chosen] > 0]
    if sample.shape[0] < 3:
        raise InputError(f"the view {name!r} has counts for {counted(sample.shape[0], 'sample')}; expected at least 3")
    transform, description = _TRANSFORMATIONS[kind](sample)
    sample = transform(sample)
    if not (varies := _varies(sample)).any():
        raise InputError(f"the view {name!r} has no variance once it is prepared as {kind}. Leave it out")
    columns = np.flatnonzero(varies) if kind == "words" else _most_variable(sample)
    sample = sample[:, columns]
    project = _projection(sample)
    projected = _by_block(lambda x: project(transform(fill(x.astype(np.float64)))[:, columns]), matrix, rows)
    points = principal_components(np.concatenate(projected), tuning.COMPONENTS, rng)

    # Components that were made elsewhere are uncorrelated by construction. Their unequal variances are what is left.
    correlated = _correlated(sample, rng) or (kind == "prepared" and _falling(_variance(sample)))
    kept = f"{len(columns):,} of " * (len(columns) < matrix.shape[1]) + counted(matrix.shape[1], "column")
    note = f"{description}; {kept} as {counted(points.shape[1], 'component')}"
    if gaps[rows].any():
        note += f"; {counted(int(gaps[rows].sum()), 'gap')} filled with the column's mean"
    return PreparedView(rows, points / np.sqrt(points.var(0).sum()), correlated), note


def recognise(x: Rows, name: str = "") -> Preparation:
    """What a matrix holds. Its values tell, but the usual name of a modality settles which kind its counts are."""
    values = x.data if sp.issparse(x) else x
    mostly_zero, mean, variance = np.count_nonzero(values) < x.shape[0] * x.shape[1] / 2, x.mean(0), _variance(x)
    unit_rows = x.shape[1] > 2 and np.allclose((x * x).sum(1), 1, atol=1e-3)
    if values.min() < 0 or unit_rows:
        centred = (np.abs(mean) <= 1e-3 * np.sqrt(variance)).all() and (_falling(variance) or _alike(variance))
        return "prepared" if unit_rows or centred or (_falling(variance) and _uncorrelated(x)) else "measurements"
    whole = (values == values.round()).all()
    if whole and x.shape[1] >= _SMALLEST_PANEL and name.lower() in _MODALITIES:
        return _MODALITIES[name.lower()]
    if mostly_zero and not whole and values.max() < _LARGEST_LOGARITHM:
        return "prepared"
    # Most of a cell's counts are of genes that nearly every cell has. Words and open chromatin have no such columns.
    if mostly_zero and whole and x.shape[1] > tuning.COMPONENTS and mean[mean >= 1].sum() < 0.2 * mean.sum():
        return "words"
    if mostly_zero and x.shape[1] > _LARGEST_PANEL:
        return "counts"
    # Grades and ratings are whole numbers too, but they are small or have no long tail.
    large = np.median(_some_columns(x).max(0)) > _LARGEST_LOGARITHM
    if whole and x.shape[1] >= _SMALLEST_PANEL and (large or x.shape[1] > _LARGEST_PANEL) and _skewness(x) > _SKEWED:
        return "counts" if x.shape[1] > _LARGEST_PANEL else "proteins"
    return "measurements"


def _counts(sample: Rows) -> Transformation:
    total = np.median(sample.sum(1))
    return Transformation(
        lambda x: _mapped(np.log1p, _scaled(x, total / x.sum(1)[:, None])), "counts, scaled to one total and logged"
    )


def _proteins(sample: Rows) -> Transformation:
    def ratios(x: Rows) -> NDArray:
        logs = np.log1p(_dense(x))
        return logs - logs.mean(1, keepdims=True)

    standardise = _standardiser(ratios(sample))
    return Transformation(lambda x: standardise(ratios(x)), "counts of a panel, as standardised centred log-ratios")


def _words(sample: Rows) -> Transformation:
    rarity = np.log((1 + sample.shape[0]) / np.maximum((sample > 0).sum(0), 1))

    def weighted(x: Rows) -> Rows:
        x = _scaled(sp.csr_array(x).log1p(), rarity)
        return _scaled(x, ((x * x).sum(1)[:, None] + 1e-300) ** -0.5)

    return Transformation(weighted, "sparse counts such as words or peaks, weighted by TF-IDF")


def _measurements(sample: Rows) -> Transformation:
    """Skewed amounts go down Tukey's ladder of powers, to the root or the logarithm, whichever leaves less skew."""
    ladder: dict[str, Callable[[NDArray], NDArray]] = {"": lambda x: x}
    if sample.min() >= 0 and _skewness(few := _some_columns(sample)) > _SKEWED:
        small = np.quantile(few[few > 0], 0.1)
        ladder = {" as roots": lambda x: np.sqrt(x.clip(0)), " as logarithms": lambda x: np.log1p(x.clip(0) / small)}
    step = min(ladder, key=lambda step: abs(_skewness(ladder[step](_some_columns(sample)))))
    sample = _mapped(ladder[step], sample)
    columns = _most_variable(sample)
    standardise = _standardiser(_dense(sample[:, columns]))
    return Transformation(
        lambda x: standardise(ladder[step](_dense(x[:, columns]))), f"measurements, standardised{step}"
    )


def _prepared(sample: Rows) -> Transformation:
    return Transformation(lambda x: x, "prepared already, and left as it is")


_TRANSFORMATIONS: dict[Preparation, Callable[[Rows], Transformation]] = {
    "counts": _counts,
    "proteins": _proteins,
    "words": _words,
    "measurements": _measurements,
    "prepared": _prepared,
}


def _projection(sample: Rows) -> Callable[[Rows], NDArray]:
    """A map onto the leading directions. A wide sparse matrix cannot be centred, so its mean takes up one more."""
    mean, unit = sample.mean(0), np.sqrt(_variance(sample).max())
    if sample.shape[1] <= tuning.COMPONENTS:
        return lambda x: ((_dense(x) - mean) / unit).astype(np.float32)
    data = (sample if sample.shape[1] > _MOST_COLUMNS else _dense(sample) - mean) / unit
    axes = randomized_svd(data.astype(np.float32), tuning.COMPONENTS + 1, n_iter=tuning.STEPS, random_state=0)[2].T
    return lambda x: ((x @ axes - mean @ axes) / unit).astype(np.float32)


def _correlated(sample: Rows, rng: np.random.Generator) -> bool:
    """Whether the first component is stronger than with each column shuffled on its own (Horn 1965)."""
    x = sample[rng.permutation(sample.shape[0])[:400]]
    x = _dense(x[:, _most_variable(x)])
    x = ((x - x.mean(0)) / np.abs(x).max(initial=1e-30)).astype(np.float32)

    def first(x: NDArray) -> float:
        return np.linalg.eigvalsh(x @ x.T if len(x) < x.shape[1] else x.T @ x).max(initial=0)

    shuffled = [first(rng.permuted(x, axis=0)) for _ in range(8)]
    return bool(first(x) > 1.001 * np.mean(shuffled) + tuning.SIGNIFICANT * np.std(shuffled, ddof=1))


def _by_block(function: Callable[[Rows], Any], matrix: Rows, rows: NDArray | None = None) -> list[Any]:
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    width = min(matrix.shape[1], _MOST_COLUMNS) if sp.issparse(matrix) else matrix.shape[1]
    return each(lambda part: function(matrix[rows[part]]), blocks(len(rows), _VALUES // width))


def _gaps_and_values(x: Rows) -> tuple[NDArray, NDArray]:
    """For each row, how many of its values are missing, and how many others are not zero."""
    gaps = _mapped(np.isnan, x).sum(1)
    return gaps, (x != 0).sum(1) - gaps


def _filler(sample: Rows) -> Callable[[Rows], Rows]:
    """Gives each gap its column's mean. Among whole numbers that is rounded, so that counts are still known as such."""
    known = _mapped(np.nan_to_num, sample)
    mean = known.sum(0) / np.maximum(sample.shape[0] - _mapped(np.isnan, sample).sum(0), 1)
    mean = mean if (known != _mapped(np.round, known)).sum() else mean.round()
    return lambda x: _mapped(np.nan_to_num, x) + _scaled(_mapped(np.isnan, x), mean)


def _standardiser(sample: NDArray) -> Callable[[NDArray], NDArray]:
    mean, deviation = sample.mean(0), np.where(_varies(sample), sample.std(0), np.inf)
    return lambda x: ((x - mean) / deviation).clip(-_FARTHEST, _FARTHEST)


def _most_variable(x: Rows) -> NDArray[np.intp]:
    columns = np.flatnonzero(_varies(x))
    return np.sort(columns[np.argsort(-_variance(x)[columns], kind="stable")[:_MOST_COLUMNS]])


def _some_columns(x: Rows) -> NDArray:
    columns = np.flatnonzero(_varies(x))
    return _dense(x[:, columns[:: 1 + len(columns) // 200]])


def _skewness(x: Rows) -> float:
    """That of the median column."""
    x = _some_columns(x)
    x = (x - x.mean(0)) / x.std(0)
    return float(np.median((x * x * x).mean(0))) if x.size else 0.0


def _varies(x: Rows) -> NDArray[np.bool_]:
    """For each column, whether its values differ by more than round-off."""
    low, high = _dense(x.min(0)), _dense(x.max(0))
    return high - low > 1e-12 * np.maximum(high, -low) + 1 / LARGEST


def _variance(x: Rows) -> NDArray:
    return ((x * x).mean(0) - x.mean(0) ** 2).clip(0) if sp.issparse(x) else x.var(0)


def _falling(variance: NDArray) -> bool:
    """Whether the columns come in order of variance, as components do."""
    return bool(variance[0] > 1.5 * variance[-1] and (variance[1:] < 1.2 * variance[:-1]).all())


def _alike(variance: NDArray) -> bool:
    return bool(np.ptp(np.quantile(variance, [0.5, 1])) < 0.5 * variance.max())


def _uncorrelated(x: Rows) -> bool:
    x = _some_columns(x)
    return x.shape[1] >= 5 and bool(np.abs(np.corrcoef(x.T) - np.eye(x.shape[1])).mean() < 0.1)


def _mapped(function: Callable[[NDArray], NDArray], x: Rows) -> Rows:
    """A function of each value, which must take zero to zero."""
    return sp.csr_array((function(x.data), x.indices, x.indptr), x.shape) if sp.issparse(x) else function(x)


def _scaled(x: Rows, factors: NDArray) -> Rows:
    return sp.csr_array(x * factors) if sp.issparse(x) else x * factors


def _dense(x: Rows) -> NDArray:
    return x.toarray() if sp.issparse(x) else x
