"""What every other part may use: numbers, labels, errors, limits, wording, and what all jobs share."""
