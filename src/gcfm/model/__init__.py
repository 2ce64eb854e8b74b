"""GCFM in PyTorch. Its three parts are `GraphConvAutoEncoder`, `MultiscaleFusion` and `SelfTraining`.

`GCFM` is the default method that is built from them, and `PublishedGCFM` the model as published.
"""

from typing import TYPE_CHECKING

from gcfm.common.optional import lazy
from gcfm.model.autoencoder import GraphConvAutoEncoder
from gcfm.model.estimator import GCFM
from gcfm.model.fusion import MultiscaleFusion
from gcfm.model.search.consensus import Consensus
from gcfm.model.self_training import SelfTraining

if TYPE_CHECKING:
    from gcfm.model.published import PublishedGCFM

__all__ = ["GCFM", "Consensus", "GraphConvAutoEncoder", "MultiscaleFusion", "PublishedGCFM", "SelfTraining"]
__getattr__ = lazy(__name__, PublishedGCFM="published")
