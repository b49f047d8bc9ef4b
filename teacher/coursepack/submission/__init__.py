"""From a submission's files to the notebook to run. Nothing here runs code or writes a file."""
