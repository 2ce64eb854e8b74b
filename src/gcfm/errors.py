"""The errors that gcfm raises on purpose. Each carries one message meant for the user."""


class GcfmError(Exception):
    """Base class of gcfm's own errors."""


class InputError(GcfmError, ValueError):
    """A network, a file or an option cannot be used as given."""


class OutputError(GcfmError, OSError):
    """A result cannot be written where it was asked for."""


class WorkerError(GcfmError, RuntimeError):
    """The process or the cluster that was running a method was lost."""


class MissingPackageError(GcfmError, ImportError):
    """A feature needs a package that is not installed."""
