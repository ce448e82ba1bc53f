"""Workbooks: .xlsx, .xls and .ods. Only a run that reads one imports this."""
