"""GCFM in PyTorch. Its three parts are `GraphConvAutoEncoder`, `MultiscaleFusion` and `SelfTraining`.

`GCFM` is the default method that is built from them, and `PublishedGCFM` the model as published.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
