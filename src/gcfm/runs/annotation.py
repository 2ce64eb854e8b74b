"""`annotate`: cluster an AnnData or a MuData and write the result into it, as scanpy's tools do."""

import os
from typing import Any

from gcfm.common.optional import require
from gcfm.errors import InputError
from gcfm.io.view_inputs import from_views
from gcfm.result import Result
from gcfm.runs.detection import detect
from gcfm.views.scverse import is_annotated


def annotate(data: Any, *, key_added: str = "gcfm", preparation: Any = None, **options: Any) -> Result:
    """Find the clusters of the cells in an AnnData or a MuData, and add them to it.

    Parameters
    ----------
    data
        It gains ``obs["gcfm"]``, the clusters as categories; ``obs["gcfm_confidence"]``; ``obsm["X_gcfm"]``, the
        embedding; and ``uns["gcfm"]``, with the verdict, the views' weights and how each was prepared.
    key_added
        What stands in place of ``gcfm`` in those names.
    preparation
        As in `gcfm.from_views`.
    **options
        Those of `gcfm.detect`, such as `n_communities` and `seed`.

    Returns
    -------
    Result
        For its tables, its figures and its other levels.

    Raises
    ------
    InputError
        As `gcfm.from_views` and `gcfm.detect` do. The data is then unchanged.

    Examples
    --------
    >>> import anndata, gcfm, numpy as np
    >>> rng = np.random.default_rng(0)
    >>> cells = anndata.AnnData(rng.poisson(rng.lognormal(0, 1, (3, 400))[np.arange(150) % 3]))
    >>> _ = gcfm.annotate(cells)
    >>> cells.obs["gcfm"].value_counts().tolist()
    [50, 50, 50]
    """
    if isinstance(data, str | os.PathLike) or not is_annotated(data):
        raise InputError(f"annotate writes into an AnnData or a MuData, and got a {type(data).__name__}; use detect")
    pandas = require("pandas", "annotate")
    result = detect(from_views(data, preparation=preparation, threads=options.get("threads")), **options)
    rows = pandas.Index(result.nodes).get_indexer(data.obs_names)
    data.obs[key_added] = pandas.Categorical.from_codes(
        result.labels[rows], list(map(str, range(result.n_communities)))
    )
    data.obs[f"{key_added}_confidence"] = result.confidence[rows]
    data.obsm[f"X_{key_added}"] = result.embedding[rows]
    data.uns.pop(f"{key_added}_colors", None)  # scanpy's colours for an earlier run's clusters
    data.uns[key_added] = {
        "params": {"method": result.method, "seed": result.seed, **{k: str(v) for k, v in result.settings.items()}},
        "verdict": result.verdict,
        "views": list(result.layer_names),
        "weights": result.layer_weights,
        "notes": list(result.network.notes),
    }
    return result
