"""Why a result is as it is: which layers made the communities, and which nodes are doubtful.

Everything here works from a `Result` alone, whichever method made it, and is reached through that result's methods.
"""

from gcfm.diagnostics.overview import NOISE, OWN, SUPPORTS, UNDECIDED

__all__ = ["NOISE", "OWN", "SUPPORTS", "UNDECIDED"]
