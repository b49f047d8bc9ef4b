"""Reads and writes nbgrader's gradebook: scores, marks by hand and deadlines."""

from .ledger import Ledger, Marks
from .master_cells import save_master

__all__ = ["Ledger", "Marks", "save_master"]
