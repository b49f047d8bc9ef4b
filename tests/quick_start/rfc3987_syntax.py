"""Keeps jsonschema's optional check of IRIs out of each nbgrader and Jupyter that a test starts.

No notebook's schema asks for it, and importing it takes about two seconds each time.
"""

raise ImportError
