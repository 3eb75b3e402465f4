"""The errors that bad input raises. Their messages are written for the person who gave it."""


class StillYouError(ValueError):
    """Bad input. The message names the cause and holds no biometric data."""


class NotEnoughSignal(StillYouError):
    """Too little usable signal to enroll or train. The message says how much more is needed."""


class FormatError(StillYouError):
    """Stored bytes that are damaged, of another kind, or from a later version."""
