"""The Python API: the same jobs as the commands, with faults raised and notes given as warnings."""
