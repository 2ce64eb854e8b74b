"""The methods that GCFM is compared with. Pass one to `gcfm.detect` as `method`.

Each is imported when it is first used, and only `DMGI` and `HDMI` load PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gcfm.baselines.csnmf import CSNMF
    from gcfm.baselines.dmgi import DMGI
    from gcfm.baselines.genlouvain import GenLouvain
    from gcfm.baselines.hdmi import HDMI
    from gcfm.baselines.mdlpa import MDLPA
    from gcfm.baselines.pmm import PMM

__all__ = ["CSNMF", "DMGI", "HDMI", "MDLPA", "PMM", "GenLouvain"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gcfm.baselines' has no attribute {name!r}")
    return getattr(import_module(f"gcfm.baselines.{name.lower()}"), name)


def __dir__() -> list[str]:
    return __all__
