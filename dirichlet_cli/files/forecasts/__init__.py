"""Forecasts, truths, weights and models as files."""
