"""One shot from its file to its outputs, for the command, batches and the Python API alike."""
