"""Any result out: to a terminal, as CSV or as JSON."""
