"""Bytes to records or columns, and results to JSON and CSV."""
