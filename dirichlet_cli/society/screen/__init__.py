"""The numpy fast path for large files. It proves counts, and never refuses."""
