"""The exact mathematics. Nothing here prints or opens a file."""
