"""Errors that say what failed, on what, and what to do. The interfaces turn them into messages."""


class QuothError(Exception):
    """Anything that Quoth can explain to its user."""


class UsageError(QuothError):
    """The request itself is wrong: a bad setting, argument or input list."""


class NotFoundError(QuothError):
    """No document, answer or claim has this name."""


class LibraryError(QuothError):
    """The library cannot be opened or written as it is."""


class ReadError(QuothError):
    """One file cannot be read. The message gives the cause, and leaves the file's name to the caller."""


class ModelError(QuothError):
    """A model could not be loaded, or gave no usable reply."""


class ClusterError(QuothError):
    """A Ray cluster cannot be reached, has failed, or is set up differently from this machine."""
