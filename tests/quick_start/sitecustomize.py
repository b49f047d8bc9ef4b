"""Has each Python that a test starts collect its garbage less often, which speeds up imports.

A student's process under the grader gets its own environment, and does not see this.
"""

import gc

gc.set_threshold(50_000)
