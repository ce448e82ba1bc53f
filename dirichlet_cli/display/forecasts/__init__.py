"""Tables and plots for forecast histories."""
