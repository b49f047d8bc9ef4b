"""Keeps the optional debugger out of the tests' kernels, which start a fifth sooner without it."""

raise ImportError
