"""Forecasts of p alone to a pooled forecast, in floating point. Nothing here is exact."""
