"""Proves a master through the real grading path, before a student sees it."""
