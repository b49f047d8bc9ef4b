"""Has each Python that a test starts collect its garbage less often, to start and end sooner.

A student's process under the grader gets its own environment, and does not see this.
"""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
