"""Pools, learners, scores, backtests and worlds. Nothing here prints or opens a file."""
