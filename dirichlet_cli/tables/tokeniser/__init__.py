"""Large tables as numpy columns. What does not fit here is left to the ordinary reader."""
