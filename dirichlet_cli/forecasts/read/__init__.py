"""Forecasts, truths, weights and models, from tables and hubs."""
