"""The time and the room that a student's code gets. A `Test` has its own, shorter time limit."""

STATEMENT_SECONDS = 2
IMPORT_SECONDS = 6  # also for a statement that may draw
STEP_SECONDS = 7  # for code that the shorter limits can't stop; CPU time, as they are
NOTEBOOK_SECONDS = 300  # by the clock, so that grading ends whatever a system reports

MEMORY_BYTES = 1_000_000_000
SCRATCH_BYTES = 50_000_000
PROCESSES = 32
REPLY_BYTES = 3_000_000  # room for a cell's figures
OUTPUT_CHARACTERS = 2000
