"""The limits past which dagg refuses its input. docs/limits.md lists them for users."""

DIGITS = 1_000_000
EXPONENT = 10_000
OUTCOMES = 100_000
JSON_DEPTH = 100
ENUMERATED_TYPES = 1_000_000
PRECISION = 10_000
ROUNDED_TO = 10_000
DEVIATIONS = 10_000
