"""Why a result is as it is: which layers made the communities, and which nodes are doubtful.

Everything here works from a `Result` alone, whichever method made it, and is reached through that result's methods.
"""

from gcfm.diagnostics.communities import community_table, support_table
from gcfm.diagnostics.distances import layer_distances
from gcfm.diagnostics.layers import NOISE, OWN, SUPPORTS, UNDECIDED, layer_table
from gcfm.diagnostics.nodes import node_table, side_table, switch_table

__all__ = [
    "NOISE",
    "OWN",
    "SUPPORTS",
    "UNDECIDED",
    "community_table",
    "layer_distances",
    "layer_table",
    "node_table",
    "side_table",
    "support_table",
    "switch_table",
]
