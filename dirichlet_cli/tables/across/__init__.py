"""`--across`: tables with a column for each question, forecaster or outcome."""
