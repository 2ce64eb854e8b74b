from . import (
    baselines as baselines,
    diagnostics as diagnostics,
    generators as generators,
    methods as methods,
    model as model,
    plot as plot,
)
from .core.hierarchy import Hierarchy as Hierarchy
from .core.multiplex import Layer as Layer, Multiplex as Multiplex
from .core.partition import Stability as Stability
from .core.view_network import ViewNetwork as ViewNetwork
from .errors import (
    GcfmError as GcfmError,
    InputError as InputError,
    MissingPackageError as MissingPackageError,
    OutputError as OutputError,
    WorkerError as WorkerError,
)
from .example import example_path as example_path
from .io import OutputWarning as OutputWarning, read as read, write as write, write_report as write_report
from .io.view_inputs import from_views as from_views
from .measures import encoding_bound as encoding_bound, encoding_distance as encoding_distance
from .result import Result as Result, load as load
from .runs.annotation import annotate as annotate
from .runs.comparison import Comparison as Comparison, compare as compare
from .runs.detection import detect as detect
from .scores import (
    agreement as agreement,
    ami as ami,
    ari as ari,
    layer_modularity as layer_modularity,
    modularity as modularity,
    nmi as nmi,
    purity as purity,
)
from .version import __version__ as __version__
