"""The instructor's side of the course: nbgrader plug-ins and the command line."""
