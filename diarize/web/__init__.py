"""The pages of `diarize serve`. Checks run in child processes, so the server loads no model."""
