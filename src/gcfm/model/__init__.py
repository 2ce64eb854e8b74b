"""GCFM in PyTorch. Its three parts are `GraphConvAutoEncoder`, `MultiscaleFusion` and `SelfTraining`."""

from gcfm.model.autoencoder import GraphConvAutoEncoder
from gcfm.model.estimator import GCFM
from gcfm.model.fusion import MultiscaleFusion
from gcfm.model.self_training import SelfTraining

__all__ = ["GCFM", "GraphConvAutoEncoder", "MultiscaleFusion", "SelfTraining"]
