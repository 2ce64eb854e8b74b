"""The methods that GCFM is compared with. Pass one to `gcfm.detect` as `method`.

Each is imported when it is first used, and only `DMGI` and `HDMI` load PyTorch.
"""

from typing import TYPE_CHECKING

from gcfm.common.optional import lazy

if TYPE_CHECKING:
    from gcfm.baselines.csnmf import CSNMF
    from gcfm.baselines.dmgi import DMGI
    from gcfm.baselines.genlouvain import GenLouvain
    from gcfm.baselines.hdmi import HDMI
    from gcfm.baselines.mdlpa import MDLPA
    from gcfm.baselines.pmm import PMM

__all__ = ["CSNMF", "DMGI", "HDMI", "MDLPA", "PMM", "GenLouvain"]
__getattr__ = lazy(__name__, **{name: name.lower() for name in __all__})
__dir__ = __all__.copy
