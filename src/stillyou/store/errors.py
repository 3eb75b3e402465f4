"""What can go wrong with a store, for callers that answer each case in its own way."""

from stillyou.errors import StillYouError


class UnknownPerson(StillYouError):
    """Nobody of that name is enrolled."""


class WrongKey(StillYouError):
    """The store's key is missing, or another was given. Nothing was changed."""


class StoreUnavailable(StillYouError):
    """The database cannot be reached, is busy or is damaged."""


class NoStore(StoreUnavailable):
    """There is no such file, and it was not to be made."""
