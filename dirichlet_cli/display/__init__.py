"""Tables and plots, drawn from finished results."""
