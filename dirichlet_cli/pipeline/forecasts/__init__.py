"""The jobs on forecast histories."""
