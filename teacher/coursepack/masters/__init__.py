"""A master notebook: its kinds of cell, and the versions that are made from it."""
