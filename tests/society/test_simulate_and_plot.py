import itertools
import json
import math
import subprocess
import sys
from fractions import Fraction
from unittest import mock
from xml.etree import ElementTree

import gmpy2
import pytest
from gmpy2 import mpq
from helpers import ROOT, dagg, json_lines
from scipy import special

import dirichlet_cli as api
from dirichlet_cli.society.engine.intervals import credible_intervals


def test_a_simulated_society_is_seeded_honest_and_as_asked():
    arguments = ["simulate", "--outcomes", "a,b", "--types", 1500, "--observations", "5-9", "--prior", "1/2"]
    society = dagg(*arguments, "--seed", 1).stdout
    assert society == dagg(*arguments, "--seed", 1).stdout != dagg(*arguments, "--seed", 2).stdout
    [recovered] = json_lines("recover", stdin=society)
    assert {sum(map(int, member["counts"])) for member in recovered["types"]} == {5, 6, 7, 8, 9}
    assert (recovered["outcomes"], len(recovered["types"])) == (["a", "b"], 1500)
    rounded = dagg(*arguments, "--seed", 1, "--rounded-to", 6, "--format", "csv").stdout
    [exact], [again] = json_lines("aggregate", stdin=society), json_lines("aggregate", stdin=rounded)
    assert (again["q"], again["status"]) == (exact["q"], "recovered")


def test_intervals_cover_the_theta_of_the_model():
    # After one enormous observer, q is θ; a small panel's interval should hold it about 80% of the time.
    covered = 0
    for seed in range(150):
        theta = api.aggregate(api.simulate(types=1, observations=10**15, seed=seed)).q[0]
        low, high = api.aggregate(api.simulate(types=3, observations=10, seed=seed), interval=0.8).intervals[
            0
        ]
        covered += low <= theta <= high
    assert 105 <= covered <= 135


def test_intervals_match_the_closed_form_of_beta_1_n():
    for n in (1, 9, 10**9, 10**13, 10**200):
        (low, high), (other_low, _) = credible_intervals([mpq(1), mpq(n)], mpq(9, 10))
        assert (low, high) == pytest.approx(
            [-math.expm1(math.log(tail) / n) for tail in (0.95, 0.05)], rel=1e-9, abs=0
        )
        assert other_low == pytest.approx(1 - high)


@pytest.mark.parametrize("size", [10**10, 10**12, 10**20, 10**400])
def test_intervals_narrow_as_the_normal_law_says(size):
    (low, high), _ = credible_intervals([mpq(size), mpq(3 * size)], mpq(95, 100))
    reach = 1.959964 * math.sqrt(Fraction(3, 64 * size))
    assert (0.25 - low, high - 0.25) == pytest.approx((reach, reach), rel=1e-4, abs=0)


def beta_below(a, b, x):
    """P(θ < x) for whole a and b: the chance of at least a successes in a + b − 1 trials."""
    with gmpy2.context(precision=300):
        x, trials = gmpy2.mpfr(x), a + b - 1
        term, fewer = (1 - x) ** trials, 0
        for successes in range(a):
            fewer += term
            term *= x / (1 - x) * (trials - successes) / (successes + 1)
        return 1 - fewer


@pytest.mark.parametrize("a", [1, 2, 999, 1000, 1001])
@pytest.mark.parametrize("b", [3, 1000, 9090, 10**6, 10**9, 10**14, 10**30])
def test_each_end_of_an_interval_leaves_out_its_tail(a, b):
    for tail in (mpq(1, 4), mpq(1, 40), mpq(1, 10**9)):
        (low, high), _ = credible_intervals([mpq(a), mpq(b)], 1 - 2 * tail)
        for end, share in ((low, tail), (high, 1 - tail)):
            assert beta_below(a, b, end * (1 - 1e-8)) < share < beta_below(a, b, end * (1 + 1e-8))


@pytest.mark.parametrize("guess", [math.nan, 0.0, 0.25, 1.0])
def test_an_interval_does_not_rest_on_scipys_inverse(guess):
    wrong = mock.Mock(return_value=guess)
    with mock.patch.multiple(special, betaincinv=wrong, betainccinv=wrong):
        interval, _ = credible_intervals([mpq(1000), mpq(9090)], mpq(19, 20))
    assert interval == pytest.approx((0.0934, 0.1050), abs=5e-5)


def test_intervals_stay_in_order_at_any_size_and_level():
    sizes = [mpq(10) ** power for power in (-400, -60, -3, 0, 3, 8, 9, 11, 17, 22, 400)]
    for alpha in itertools.product(sizes, repeat=2):
        for level in (mpq(1, 2), mpq(19, 20), 1 - mpq(1, 10**400)):
            assert all(0 <= low <= high <= 1 for low, high in credible_intervals(alpha, level))
    tiny = sizes[0]
    assert credible_intervals([tiny, 99 * tiny], mpq(19, 20)) == [(0, 0), (1, 1)]


@pytest.mark.parametrize("alpha", [(7, 3), (10**12, 2 * 10**12), (3, 10**20), (10**20, 3)])
def test_the_callers_precision_has_no_effect_on_an_interval(alpha):
    arguments = [mpq(each, 3) for each in alpha], mpq(19, 20)
    expected = credible_intervals(*arguments)
    with gmpy2.context(precision=8, round=gmpy2.RoundUp, trap_inexact=True):
        assert credible_intervals(*arguments) == expected


@pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")
def test_plots_are_pictures_in_which_labels_stay_text(tmp_path):
    society = json.dumps(
        {"outcomes": ["$\\bad{$", "<b>雨"], "prior": 1, "types": [{"p": ["4/5", "1/5"], "b": "39/55"}]}
    )
    for name in ("q.svg", "q.png"):
        done = dagg("aggregate", "--plot", tmp_path / name, stdin=society)
        assert done.returncode == 0
        assert "Warning" not in done.stderr
    assert {"$\\bad{$", "<b>雨", "0.8"} <= set(ElementTree.parse(tmp_path / "q.svg").getroot().itertext())
    assert (tmp_path / "q.png").read_bytes().startswith(b"\x89PNG")
    api.plot({"prior": 1, "types": [{"p": [0.5, 0.5], "b": 0.51}]}, tmp_path / "bounds.svg", rounded_to=2)
    assert "proven bounds on q" in (tmp_path / "bounds.svg").read_text()


def test_without_matplotlib_the_install_command_is_given():
    program = "import sys; sys.modules['matplotlib'] = None; from dirichlet_cli.cli.app import main; main()"
    arguments = ["aggregate", "examples/weather.json", "--plot", "q.png"]
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert 'pip install ".[plot]"' in done.stderr
