"""All SQL. The rest of newkind opens a `Store`, and hands its transactions to these modules."""

from newkind.store.database import DamageError, LockedError, Store, Transaction

__all__ = ["DamageError", "LockedError", "Store", "Transaction"]
