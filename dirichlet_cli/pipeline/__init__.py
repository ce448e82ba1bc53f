"""Whole jobs, from paths to results. The command line and the Python API both call these."""
