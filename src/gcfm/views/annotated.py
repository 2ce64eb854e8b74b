"""The views in an AnnData or a MuData."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcfm.errors import InputError
from gcfm.views.preparation import Preparation
from gcfm.views.samples import Measured, numbers

# Reduced forms that are meant for finding neighbours, as UMAP is not. Those that correct for batches come first.
_REDUCED = "X_pca_harmony", "X_harmony", "X_scVI", "X_scvi", "X_lsi", "X_spectral", "X_pca"


def annotated_views(data: Any, name: str | None, default: str) -> list[Measured]:
    """A view for each modality, or for each type of feature in a matrix that has several."""
    if not hasattr(data, "mod"):
        return _views_of(data, name, default)
    if not data.mod:
        raise InputError("the MuData has no modalities")
    return [view for key, modality in data.mod.items() for view in _views_of(modality, key, key)]


def _views_of(data: Any, name: str | None, default: str) -> list[Measured]:
    """From the reduced form if there is one, and otherwise from the matrix. Known neighbours become the layer.

    Neighbours that scanpy did not make from either, such as those that BBKNN balances over batches, know more than
    both. They then stand for the measurements too.
    """
    title, samples = default if name is None else name, data.obs_names.tolist()
    record = data.uns.get("neighbors", {})
    settings, key = record.get("params", {}), record.get("connectivities_key", "connectivities")
    graph, neighbours = (_graph(title, data.obsp[key]), f"obsp[{key!r}]") if key in data.obsp else (None, "")
    used = settings.get("use_rep") if graph is not None else None
    reduced = None if used == "X" else next((key for key in (used, *_REDUCED) if key and key in data.obsm), None)
    known = f"neighbours from {neighbours}, " * (graph is not None)

    if graph is not None and (not settings or "bbknn" in settings or (reduced is None and data.X is None)):
        return [Measured(title, graph, samples, None, "prepared", graph, known)]
    if reduced is not None:
        matrix = numbers(title, data.obsm[reduced])[:, : settings.get("n_pcs") or None]
        return [Measured(title, matrix, samples, None, "prepared", graph, f"{known}obsm[{reduced!r}], ")]
    if data.X is None:
        raise InputError(f"the view {title!r} has no matrix X, no reduced form in obsm and no neighbours in obsp")
    matrix = numbers(title, data.X[:] if data.isbacked else data.X)
    logged: Preparation | None = "prepared" if "log1p" in data.uns else None
    whole = Measured(title, matrix, samples, data.var_names.tolist(), logged, graph, known)
    types = data.var["feature_types"].astype(str).to_numpy() if "feature_types" in data.var else np.zeros(0)
    if graph is not None or len(kinds := list(dict.fromkeys(map(str, types)))) < 2:
        return [whole]
    prefix = "" if name is None else f"{name} "
    return [replace(whole, name=prefix + kind, matrix=matrix[:, types == kind], columns=None) for kind in kinds]


def _graph(name: str, given: Any) -> sp.csr_array:
    graph = sp.csr_array(given, dtype=np.float64)
    if not graph.nnz or not np.isfinite(graph.data).all() or graph.min() < 0:
        raise InputError(f"the neighbours of the view {name!r} must have finite weights that are not negative")
    return graph.maximum(graph.T)
