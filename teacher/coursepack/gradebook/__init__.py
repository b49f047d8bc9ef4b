"""Reads and writes nbgrader's gradebook: automatic and manual scores, and deadlines."""

from .ledger import Ledger, Marks, is_in_gradebook
from .master_cells import save_master

__all__ = ["Ledger", "Marks", "is_in_gradebook", "save_master"]
