"""The time and the room that a student's code gets. A `Test` has its own, shorter time limit."""

STATEMENT_SECONDS = 2
IMPORT_SECONDS = 6  # also for a manually graded answer, and for a cell in a kernel
STEP_SECONDS = 7  # for code that the shorter limits can't stop; CPU time, as they are
NOTEBOOK_SECONDS = 300  # by the clock, so that grading ends whatever a system reports

MEMORY_BYTES = 1_000_000_000
SCRATCH_BYTES = 50_000_000
PROCESSES = 32
RESULT_BYTES = 20_000_000  # for what one call gives, as JSON
REPLY_BYTES = 5_000_000  # for all that one cell shows in a kernel
RLIMITS = {
    "RLIMIT_AS": MEMORY_BYTES,
    "RLIMIT_FSIZE": SCRATCH_BYTES,
    "RLIMIT_CORE": 0,
    "RLIMIT_CPU": 30 * STEP_SECONDS,  # ends a process that outlives a killed grader
}
