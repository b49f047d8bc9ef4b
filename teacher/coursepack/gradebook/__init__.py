"""Reads and writes nbgrader's gradebook: automatic and manual scores, and deadlines."""

from .ledger import Ledger, Marks
from .master_cells import save_master

__all__ = ["Ledger", "Marks", "save_master"]
