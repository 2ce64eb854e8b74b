"""The methods that GCFM is compared with. Pass one to `gcfm.detect` as `method`.

Each is imported when it is first used, and only `DMGI` and `HDMI` load PyTorch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
