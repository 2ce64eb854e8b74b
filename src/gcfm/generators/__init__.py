"""Random multiplex networks with known communities. The same arguments and seed give the same network."""

from gcfm.generators.benchmark import Benchmark
from gcfm.generators.copying import bazzi
from gcfm.generators.lfr import mlfr

__all__ = ["Benchmark", "bazzi", "mlfr"]
