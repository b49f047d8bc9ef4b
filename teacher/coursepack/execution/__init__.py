"""From a rebuilt notebook to outcomes: the plan, the sandbox and the student's process."""
