"""Pooling and learning from p alone, in floating point. Nothing here is exact."""
