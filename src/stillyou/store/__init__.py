"""Encrypted profiles in SQLite or PostgreSQL."""

from stillyou.store.errors import NoStore, StoreUnavailable, UnknownPerson, WrongKey
from stillyou.store.store import Store
from stillyou.store.transaction import Transaction

__all__ = ["NoStore", "Store", "StoreUnavailable", "Transaction", "UnknownPerson", "WrongKey"]
