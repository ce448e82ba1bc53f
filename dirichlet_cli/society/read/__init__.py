"""Societies and counts from CSV, JSON and Python objects, as records."""
