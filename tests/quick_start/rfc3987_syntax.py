"""Keeps jsonschema's optional check of IRIs out of pytest, and of what a test starts.

No notebook's schema asks for it, and importing it takes about two seconds each time.
"""

raise ImportError
