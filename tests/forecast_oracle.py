"""The pools for one question, by their definitions. A forecast is a dictionary by outcome."""

import math
import statistics
from fractions import Fraction


def rescaled(values):
    total = math.fsum(values.values())
    return {outcome: value / total for outcome, value in values.items()}


def each_outcome(forecasts, combine):
    values = {outcome: combine([forecast[outcome] for forecast in forecasts]) for outcome in forecasts[0]}
    return rescaled(values) if any(values.values()) else mean(forecasts)


def mean(forecasts):
    return each_outcome(forecasts, statistics.fmean)


def median(forecasts):
    return each_outcome(forecasts, statistics.median)


def trimmed(forecasts, trim=Fraction(1, 10)):
    cut = math.floor(trim * len(forecasts))
    return each_outcome(forecasts, lambda values: statistics.fmean(sorted(values)[cut : len(values) - cut]))


def geometric(forecasts, power=1):
    return each_outcome(
        forecasts, lambda values: statistics.geometric_mean([max(value, 0.001) for value in values]) ** power
    )


def neyman(forecasts):
    n = len(forecasts)
    return geometric(forecasts, n * (math.sqrt(3 * n * n - 3 * n + 1) - 2) / (n * n - n - 1))


def brier(forecast, truth):
    return sum((share - (outcome == truth)) ** 2 for outcome, share in forecast.items())
