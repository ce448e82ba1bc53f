"""Reports (p, b) to the exact q."""
