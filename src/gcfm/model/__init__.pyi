from .autoencoder import GraphConvAutoEncoder as GraphConvAutoEncoder
from .estimator import GCFM as GCFM
from .fusion import MultiscaleFusion as MultiscaleFusion
from .published import PublishedGCFM as PublishedGCFM
from .search.consensus import Consensus as Consensus
from .self_training import SelfTraining as SelfTraining
