"""The errors that a user can act on. Each message is one line: the cause, then the remedy."""


class NewkindError(Exception):
    """Base of every error that newkind raises on purpose."""


class InputError(NewkindError, ValueError):
    """The items, labels, options or data file are not usable."""


class NotFoundError(InputError):
    """A class, example or proposal that the call names is not in the model."""


class OutdatedError(InputError):
    """The model has changed since the caller last looked."""


class ModelFileError(NewkindError):
    """The model file cannot be opened, read or written."""


class EncoderError(NewkindError):
    """The encoder cannot be had, or is not the one that the model learned with."""
