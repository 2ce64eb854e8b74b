"""Community detection in multiplex networks with a graph convolutional fusion model.

The stub beside this file lists the names. Each is imported when it is first used, so that the command line can answer
Ctrl-C from its first moment.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
