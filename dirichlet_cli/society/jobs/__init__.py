"""A function for each command, which is also the Python API."""
