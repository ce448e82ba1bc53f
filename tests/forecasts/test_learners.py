"""The learners, and the worlds that they are measured on."""

import json
import math
import runpy
from collections import Counter, defaultdict
from types import SimpleNamespace

import jsonschema
import numpy as np
import pytest
from helpers import ROOT, dagg, json_lines
from pytest import approx  # noqa: PT013

import dirichlet_cli as api
from dirichlet_cli.forecasts.engine.settings import LEARNERS
from dirichlet_cli.forecasts.engine.worlds import TWINS_EPSILON, Shape, world_of

pytestmark = pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")

HISTORY = ROOT / "examples/history.csv", ROOT / "examples/history.truth.csv"
STORED = ROOT / "tests/stored"
RARE = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks/rare_events.py")))


def history(*questions):
    """From (truth, chances of yes) for each question."""
    forecasts = [
        {"question": f"q{number:03}", "forecaster": f"f{who:03}", "probability": chance}
        for number, (_, chances) in enumerate(questions)
        for who, chance in enumerate(chances)
    ]
    return forecasts, [{"question": f"q{n:03}", "outcome": truth} for n, (truth, _) in enumerate(questions)]


def chance_of_yes(model, chances):
    return api.pool(history((None, chances))[0], model=model)["q000"]["yes"]


def bayes(odds, chances):
    return 1 / (1 + odds ** (len(chances) - 1) * math.prod((1 - r) / r for r in chances))


def test_moment_balances_the_misses():
    model = api.learn(*history(("no", [0.2, 0.4]), ("yes", [0.9, 0.8, 0.7]), ("no", [0.6])), "moment")
    assert chance_of_yes(model, [0.5, 0.7, 0.3, 0.9]) == approx(bayes(0.4 / 0.2, [0.5, 0.7, 0.3, 0.9]))
    with pytest.raises(api.InputError, match="need both truths"):
        api.learn(*history(("no", [0.2, 0.4])), "moment")


def test_weak_groups_forecasts_across_questions():
    past = history(("no", [0.5, 0.6, 0.4]), ("yes", [0.9]), ("no", [0.75, 0.2]))
    odds = math.sqrt((1 * 1.5 + 2 / 3 * 3) / 2)
    assert chance_of_yes(api.learn(*past, "weak", gamma="1/2"), [0.6, 0.7]) == approx(bayes(odds, [0.6, 0.7]))


@pytest.mark.parametrize("chances", [[0.0001] * 6, [0, 0.0001, 0.0005, 0.01]])
@pytest.mark.parametrize("method", ["independent", "moment", "weak", "auto"])
def test_a_base_rate_under_the_floor_gives_what_bayes_gives(method, chances, tmp_path):
    rate = {"log_base_rate": [math.log(0.9999), math.log(0.0001)]}
    product = {"mix": [{"share": 1, "member": {"kind": "independent", **rate}}], "turnover": 1}
    stored = json.loads((STORED / f"{method}.model.json").read_text())
    path = tmp_path / "model.json"
    path.write_text(json.dumps(stored | (product if method == "auto" else rate)))
    expected = api.pool(history((None, chances))[0], "bayes", base_rate=0.0001)["q000"]["yes"]
    assert expected == approx(bayes(1 / 9999, [max(chance, 0.0001) for chance in chances]), rel=1e-3)
    assert chance_of_yes(path, chances) == approx(expected)


@pytest.mark.parametrize("method", ["independent", "moment", "weak"])
def test_a_base_rate_under_the_floor_is_learned(method):
    past = history(("yes", [0.0001] * 6), *[("no", [0.0001] * 6)] * 9999)
    assert chance_of_yes(api.learn(*past, method), [0.0001] * 6) == approx(0.0001, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_independent_fits_the_floors_that_it_predicts_with(seed):
    rng = np.random.default_rng(seed)
    past = [("yes" if rng.random() < p else "no", p * rng.uniform(0, 2, 3)) for p in rng.beta(1, 12, 300)]
    forecasts, truths = history(*past)

    def loss(pooled):
        return sum((pooled[each["question"]]["yes"] - (each["outcome"] == "yes")) ** 2 for each in truths)

    rates = np.linspace(0.02, 0.3, 57)
    least = min(loss(api.pool(forecasts, "bayes", base_rate=rate, floor=0.3)) for rate in rates.tolist())
    model = api.learn(forecasts, truths, "independent", floor=0.3)
    assert loss(api.pool(forecasts, model=model)) <= least + 1e-3


def test_empirical_counts_truths_and_falls_back_on_the_mean():
    model = api.learn(*history(*[("yes", [0.3, 0.6])] * 3, ("no", [0.3, 0.6])), "empirical")
    assert [chance_of_yes(model, each) for each in ([0.3, 0.6], [0.6, 0.3], [0.3])] == approx(
        [0.75, 0.45, 0.3]
    )


@pytest.mark.parametrize("seed", range(5))
def test_independent_is_no_worse_than_a_fine_grid_of_base_rates(seed):
    rng = np.random.default_rng(seed)
    past = [(rng.choice(["yes", "no"]), rng.uniform(0.05, 0.95, rng.integers(2, 30))) for _ in range(25)]
    model = api.learn(*history(*past), "independent")

    def loss(predict):
        return sum((predict(chances) - (truth == "yes")) ** 2 for truth, chances in past)

    least = min(loss(lambda r, x=x: bayes(math.exp(x), r)) for x in np.linspace(-4, 4, 801))
    assert loss(lambda chances: chance_of_yes(model, chances)) <= least + 1e-3


@pytest.mark.parametrize(
    ("world", "method", "shape", "most"),
    [
        ("independent", "independent", {"outcomes": 3}, 3e-4),
        ("independent", "independent", {"missing": 0.4, "forecasters": 12}, 3e-4),
        ("independent", "moment", {"missing": 0.4}, 3e-4),
        ("weak", "weak", {"missing": 0.4, "forecasters": 20}, 3e-4),
        ("correlated", "empirical", {}, 2e-3),
        ("correlated", "empirical", {"forecasters": 2, "outcomes": 3}, 2e-3),
        ("independent", "empirical", {"forecasters": 2, "missing": 0.4}, 2e-3),
        ("twins", "independent", {}, 3e-4),
    ],
)
def test_excess_loss_falls_towards_zero(world, method, shape, most):
    [curve] = api.learning_curve(world, method, questions=[30, 20_000], repeats=3, **shape)
    short, long = (point.excess_loss for point in curve.points)
    assert long < min(most, short / 20)


def test_strong_is_right_once_it_has_seen_both_truths():
    [strong, mean] = api.learning_curve("strong", ["strong", "mean"], questions=[30], repeats=2, missing=0.2)
    assert strong.points[0].excess_loss < 1e-9 < 0.01 < mean.points[0].excess_loss


@pytest.mark.parametrize(("world", "learner"), [("independent", "independent"), ("correlated", "empirical")])
def test_auto_comes_near_the_learner_that_is_made_for_a_world(world, learner):
    auto, own = api.learning_curve(world, ["auto", learner], questions=[10_000], repeats=1)
    assert auto.points[0].excess_loss < own.points[0].excess_loss + 0.002


def test_the_history_needed_grows_on_the_checkerboard_and_not_under_independence():
    lengths = [3, 10, 30, 100, 300, 1000, 3000, 10_000]
    hard, easy = (
        [
            curve.needed
            for curve in api.learning_curve(world, forecasters=[2, 4, 6], questions=lengths, repeats=4)
        ]
        for world in ("checkerboard", "independent")
    )
    assert 2.5 * hard[0] < hard[1] < hard[2] / 2.5
    assert max(easy) < 40


@pytest.mark.parametrize(("size", "signals"), [(2, 2), (5, 2), (3, 4)])
def test_the_checkerboard_hides_its_signs(size, signals):
    profiles, bound = signals**size, math.e + 0.5
    laws = [2 * world_of("checkerboard", Shape(size, signals), seed).joint[1] for seed in range(8)]
    assert any(not np.allclose(law, laws[0]) for law in laws)
    for axis in range(size):
        marginals = [np.moveaxis(law, axis, 0).reshape(signals, -1).sum(axis=1) for law in laws]
        assert np.allclose(marginals, marginals[0], rtol=0, atol=1e-14)
        assert np.diff(marginals[0]).min() > 1e-6
    rng, law = np.random.default_rng(0), laws[0].ravel()
    assert 0 < law.min() <= law.max() <= bound / profiles
    best = law / (1 / profiles + law)
    for noise in (0.001, 0.01, 0.1):
        guess = (best + rng.normal(0, noise, profiles)).clip(0, bound / (1 + bound))
        excess = ((law + 1 / profiles) / 2 * (guess - best) ** 2).sum()
        distance = np.abs(guess / (profiles * (1 - guess)) - law).sum() / 2
        assert distance <= (1 + bound) ** 2 * math.sqrt(excess)


def test_the_best_aggregate_of_halves_tells_the_twins_apart():
    estimates = set()
    for seed in range(8):
        forecasts, _, best = api.simulate_history("twins", 20, forecasters=4, seed=seed)
        assert {round(value, 12) for value in forecasts["probability"]} <= {0, 0.5, 1}
        halves = max(
            p for outcome, p in zip(best["outcome"], best["probability"], strict=True) if outcome == "yes"
        )
        estimates.add(round((1 / halves - 1) ** (1 / 3), 9))
    chances = [1 / 2 - 1 / 64 + sign * 8 * math.sqrt(TWINS_EPSILON) for sign in (-1, 1)]
    assert sorted(estimates) == approx([chance / (1 - chance) for chance in chances])


@pytest.mark.parametrize("world", ["independent", "correlated", "checkerboard"])
def test_a_worlds_forecasts_and_best_aggregates_are_calibrated(world):
    forecasts, truths, best = api.simulate_history(world, 20_000, forecasters=2)
    truth = dict(zip(truths["question"], truths["outcome"], strict=True))
    for table in (forecasts, best):
        happened = defaultdict(list)
        for question, outcome, p in zip(
            table["question"], table["outcome"], table["probability"], strict=True
        ):
            happened[p].append(truth[question] == outcome)
        assert all(abs(np.mean(hits) - p) < 2.5 / math.sqrt(len(hits)) for p, hits in happened.items())


@pytest.mark.parametrize(
    ("method", "doubt"),
    [("moment", "not independent"), ("strong", "needs 679 forecasters"), ("weak", "within 1.1 either way")],
)
def test_a_learner_says_when_the_history_contradicts_it(method, doubt):
    past = [("yes" if n % 3 else "no", [0.2 + 0.06 * (n % 11)] * 6) for n in range(200)]
    with pytest.warns(api.DaggWarning, match=doubt):
        api.learn(*history(*past), method)


def test_a_history_that_meets_the_assumptions_raises_no_doubt(recwarn):
    api.learn(*api.simulate_history("weak", 500)[:2], "weak")
    assert not recwarn.list


def test_auto_finds_the_expert_and_takes_newcomers_as_average():
    rng = np.random.default_rng(1)
    truths = rng.random(150) < 0.5
    past = [("yes" if t else "no", [0.85 if t else 0.15, *rng.uniform(0.1, 0.9, 5)]) for t in truths]
    forecasts, truth = history(*past)
    model = api.learn(forecasts, truth)
    assert model == api.learn(forecasts[::-1], truth[::-1])
    assert chance_of_yes(model, [0.85, 0.3, 0.3, 0.3, 0.3, 0.3]) > 0.8
    assert dict(model.facts())["trusts most"].startswith("f000")
    strangers = [{"question": "new", "forecaster": name, "probability": 0.8} for name in "xyz"]
    with pytest.warns(api.DaggWarning, match="no record of 3 forecasters"):
        assert api.pool(strangers, model=model)["new"]["yes"] > 0.7


def test_auto_is_less_bold_with_strangers_and_with_one_forecaster():
    model = api.learn(*api.simulate_history("independent", 2000, forecasters=6)[:2])

    def chance(names):
        rows = [{"question": "q", "forecaster": name, "probability": 0.7} for name in names]
        return api.pool(rows, model=model)["q"]["yes"]

    assert chance(["f1"]) == approx(0.7)
    assert chance("abcdef") == approx((0.7 + chance([f"f{n}" for n in range(1, 7)])) / 2, abs=0.01)


def test_strong_takes_the_mean_when_forecasters_are_hardly_ever_wrong():
    model = api.learn(*history(("no", [0.001, 0.002]), ("yes", [0.999, 0.9])), "strong")
    assert chance_of_yes(model, [0.3, 0.4]) == approx(0.35)


def test_auto_on_30_questions_loses_little_where_the_mean_is_best():
    excess = []
    for seed in range(15):
        rng = np.random.default_rng(seed)
        chances = rng.uniform(0.1, 0.9, 330)
        past = [
            ("yes" if rng.random() < p else "no", (p + rng.normal(0, 0.03, 8)).clip(0, 1)) for p in chances
        ]
        pooled = api.pool(history(*past[30:])[0], model=api.learn(*history(*past[:30])))
        excess.append(2 * np.square([each["yes"] for each in pooled.values()] - chances[30:]).mean())
    assert np.mean(excess) < 0.01


@pytest.mark.parametrize(
    ("world", "rate", "seeds"),
    [
        ("logit-normal", 0.01, range(4)),
        ("wide logit-normal, large noise", 0.02, range(34, 38)),
        ("wide beta, large factors, dates", 0.02, range(16, 20)),
        ("either label", 0.02, range(4, 8)),
        ("three outcomes", 0.01, range(4)),
        ("no events", 0.02, range(4)),
    ],
)
def test_auto_loses_little_to_the_mean_on_a_few_rare_events(world, rate, seeds):
    """Among the seeds are histories on which a bold member is lucky."""
    losses = list(RARE.losses(RARE.WORLDS[world], rate, seeds))
    assert np.mean(losses) <= 0.02
    assert max(losses) <= 0.15


def test_auto_corrects_a_bias_once_it_has_seen_many_rare_events():
    assert max(RARE.losses(RARE.World(spread=1, bias=1), 0.02, range(2), questions=2000)) < -0.05


@pytest.mark.parametrize(
    "past", [[("yes", [1.0])], [("yes", [0, 1]), ("yes", [1, 0])], [("no", [0.5] * 3)] * 9]
)
def test_auto_gives_a_distribution_after_any_history(past):
    assert 0 <= chance_of_yes(api.learn(*history(*past)), [0, 1, 0.5, 0.2]) <= 1


@pytest.mark.parametrize("method", LEARNERS)
def test_a_model_fits_its_schema_and_survives_its_file(method, tmp_path):
    path = tmp_path / "model.json"
    [summary] = json_lines("learn", HISTORY[0], "--truth", HISTORY[1], "--method", method, "-o", path)
    jsonschema.validate(
        json.loads(path.read_text()), json.loads((ROOT / "schemas/model.schema.json").read_text())
    )
    expected = api.pool(HISTORY[0], model=api.learn(*HISTORY, method))
    lines = json_lines("pool", HISTORY[0], "--model", path)
    assert [p for line in lines for p in line["p"]] == approx(expected.probabilities, abs=1e-6)
    assert summary["method"] == method


@pytest.mark.parametrize("path", sorted(STORED.glob("*.model.json")), ids=lambda path: path.name)
def test_a_stored_model_predicts_what_it_always_did(path):
    expected = json.loads((STORED / "predictions.json").read_text())[path.name]
    assert api.pool(STORED / "forecasts.csv", model=path).probabilities == approx(expected, abs=1e-9)


def test_every_learner_and_member_has_a_stored_model():
    models = [json.loads(path.read_text()) for path in STORED.glob("*.model.json")]
    kinds = Counter(part["member"]["kind"] for model in models for part in model.get("mix", ()))
    assert {model["method"] for model in models} == set(LEARNERS)
    assert set(kinds) == {"pool", "calibrated", "independent", "empirical"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade dagg"),
        ({"format": "other"}, "not a model"),
        ({"method": ["moment"]}, "not a learner"),
        ({"log_base_rate": [0.0]}, "one value for each"),
        ({"log_base_rate": [0.0, math.nan]}, "log_base_rate.1"),
        ({"outcomes": ["rain", "sun"]}, "not an outcome of the model"),
    ],
)
def test_a_damaged_model_is_refused(change, message, tmp_path):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads((STORED / "moment.model.json").read_text()) | change))
    done = dagg("pool", HISTORY[0], "--model", path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_sample_sizes_follow_their_formulas():
    lines = json_lines(
        "sample-size", "--forecasters", 10, "--signals", 3, "--epsilon", "0.1", "--delta", "0.5"
    )
    found = {
        (line["method"], line["kind"], line["assumes"] == "nothing"): line["questions"] for line in lines
    }
    assert found["empirical", "guarantee", False] == math.ceil(48 * 3**10 / 0.025 * math.log(8 * 3**10))
    assert found["weak", "guarantee", False] == math.ceil(54 * math.e * 0.1 * 10 / 0.1 * math.log(4))
    assert found["any", "lower bound", True] == math.ceil((3**8 + math.log(2)) / 0.1)
    assert found["any", "lower bound", False] == 7
    assert found["independent", "rate", False] == math.ceil((2 * math.log(10) + 1) * math.log(2) * 100)
    assert found["moment", "guarantee", False] == math.ceil((6 / (1.25 * 0.1 / 18**2) + 24) * math.log(4))
    huge = json_lines("sample-size", "--forecasters", 5000)[0]
    assert (huge["questions"], round(huge["log10_questions"])) == (None, 1509)


def questions_for(method, forecasters, **options):
    return next(need.questions for need in api.sample_size(forecasters, **options) if need.method == method)


def test_the_miss_defaults_to_half_the_base_rate():
    expected = math.ceil((24 * 81 / (0.9 * 0.05 * 10 * 0.01) + 12 / 0.1) * math.log(40))
    lines = json_lines("sample-size", "-n", 10, "--base-rate", "0.1")
    assert [line["questions"] for line in lines if line["method"] == "moment"] == [expected]
    assert questions_for("moment", 10, base_rate=0.1) == expected
    assert api.sample_size(10) == api.sample_size(10, miss=0.25)


def test_a_miss_above_the_base_rate_is_refused():
    done = dagg("sample-size", "-n", 10, "--base-rate", "0.1", "--miss", "0.25")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--miss: 0.25 is above the base rate of 0.1" in done.stderr
    with pytest.raises(api.InputError, match="above the base rate"):
        api.sample_size(10, miss=0.51)
    assert questions_for("moment", 10, base_rate=0.1, miss="1/10") > 0


@pytest.mark.parametrize(("forecasters", "gamma", "expected"), [(2, "0.001", 1000), (3, "0.002", 334)])
def test_weak_can_run_on_the_history_that_it_is_said_to_need(forecasters, gamma, expected):
    assert questions_for("weak", forecasters, gamma=gamma) == expected
    evenly_split = [("yes" if n % 2 else "no", [0.5] * forecasters) for n in range(expected)]
    assert chance_of_yes(api.learn(*history(*evenly_split), "weak", gamma=gamma), [0.5]) == approx(0.5)
