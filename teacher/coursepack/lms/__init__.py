"""`collect` and `export` as functions that print, for a teacher's own programs and for nbgrader."""
