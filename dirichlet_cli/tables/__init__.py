"""Any table in: its source, its header, and the checks on its rows."""
