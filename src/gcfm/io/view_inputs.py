"""`gcfm.from_views`, which takes any input apart into views."""

import os
import re
from collections.abc import Mapping
from typing import Any, get_args

from gcfm.common.checks import one_of, whole_number
from gcfm.compute.parallel import thread_budget
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.io.read_options import ReadOptions
from gcfm.views.annotated import annotated_views
from gcfm.views.building import build
from gcfm.views.preparation import Preparation
from gcfm.views.samples import Measured, from_frame, from_matrix
from gcfm.views.scverse import is_annotated, opened


def from_views(
    views: Any,
    *,
    preparation: Preparation | Mapping[str, Preparation] | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Multiplex:
    """Make a network for `gcfm.detect` from several sets of measurements on the same samples.

    Each view is prepared as its field would do it, and reduced to at most 50 principal components. Its layer links
    every sample to its 15 nearest. The default method also reads the components themselves.

    Parameters
    ----------
    views
        A list of views, a dict of them by name, or a single one. A view has a row for each sample. It is a dense or
        sparse matrix, a pandas or Polars frame, an AnnData, or a file of one of these. A MuData gives a view for each
        modality. Rows with names are matched by name, and others by position. A sample is missing from a view that
        lacks its name, or has a row of NaN for it.
    preparation
        What the views hold, for all or by name: ``"counts"``, ``"proteins"``, ``"words"``, ``"measurements"`` or
        ``"prepared"``. By default this is told from the values.
    threads
        The most threads to use. The network does not depend on it.
    encoding, decimal
        As in `gcfm.read`, for tables in files.

    Returns
    -------
    Multiplex
        With a layer for each view, and `notes` on how each was prepared. It is a `ViewNetwork`, unless the input holds
        nothing but neighbour graphs.

    Raises
    ------
    InputError
        If the views differ in length, or one has no variance, an infinite value, text or a repeated sample name.

    Examples
    --------
    >>> import gcfm, numpy as np
    >>> rng, kind = np.random.default_rng(0), np.arange(300) % 3
    >>> shape = rng.normal(size=(300, 8)) + 4 * np.eye(8)[kind] + 4 * np.eye(8)[kind + 3]
    >>> result = gcfm.detect(gcfm.from_views({"shape": shape, "noise": rng.normal(size=(300, 5))}))
    >>> result.n_communities, result.layer_weights.tolist()
    (3, [1.0, 0.0])
    """
    threads = None if threads is None else whole_number("the number of threads", threads, 1)
    if isinstance(views, Mapping) and not is_annotated(views):
        parts: list[tuple[str | None, Any]] = [(str(name), part) for name, part in views.items()]
    else:
        parts = [(None, part) for part in (views if isinstance(views, list | tuple) else [views])]
    if not parts:
        raise InputError("there are no views; expected a list or a dict of matrices or tables")

    given, order, options = list[Measured](), list[str](), ReadOptions(encoding=encoding, decimal=decimal)
    with thread_budget(threads):
        for at, (name, part) in enumerate(parts):
            if is_annotated(part):
                data = opened(part)
                given += annotated_views(data, name, _default_name(part, at))
                order += data.obs_names.tolist()
            else:
                given.append(_view(_default_name(part, at) if name is None else name, part, options))
        names = [view.name for view in given]
        if len(set(names)) < len(names):
            raise InputError(f"two views are called {max(names, key=names.count)!r}; give each its own name")
        return build(given, _preparations(preparation, names), order)


def _default_name(part: Any, position: int) -> str:
    return (
        re.sub(r"\.\w+(\.(gz|bz2|xz|zst))?$", "", os.path.basename(part))
        if isinstance(part, str | os.PathLike)
        else str(position)
    )


def _view(name: str, given: Any, options: ReadOptions) -> Measured:
    if isinstance(given, str | os.PathLike):
        from gcfm.io.tables.view_table import read_view  # it loads Arrow

        return read_view(name, given, options)
    given = given.to_frame() if hasattr(given, "iloc") and given.ndim == 1 else given
    return from_frame(name, given) if hasattr(given, "columns") else from_matrix(name, given)


def _preparations(given: Any, names: list[str]) -> dict[str, Preparation]:
    kinds = given if isinstance(given, Mapping) else dict.fromkeys(names if given is not None else [], given)
    for name, kind in kinds.items():
        one_of("the view to prepare", str(name), *names)
        one_of("a preparation", kind, *get_args(Preparation))
    return {str(name): kind for name, kind in kinds.items()}
