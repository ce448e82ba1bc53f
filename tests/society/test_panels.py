"""Societies as people fill them in: long, wide and yes-or-no tables, in rounds, with stated confidence."""

import random
from fractions import Fraction

import pytest
from helpers import dagg, fault_of, json_lines, recover, report, result_of, run, written
from scipy import optimize, stats

import dirichlet_cli as api
from dirichlet_cli.society.results.recovery import RecoveryDescription
from dirichlet_cli.society.results.reports import ReportsDescription
from dirichlet_cli.society.scanned_file import ScannedFile

both_paths = pytest.mark.parametrize("large", [False, True], ids=["small-file", "large-file"])
OUTCOMES = {"rain": ("yes", "no"), "vote": ("red", "blue", "green"), "flu": ("down", "flat", "up", "blue")}


def panel(rng, confidence, experts=12):
    """Each answer as (question, round, name, p, confidence), and the q that exact arithmetic gives."""
    answers, totals = [], {}
    for question, outcomes in OUTCOMES.items():
        for round in "12":
            for expert in rng.sample(range(experts), experts - 2):
                counts = [rng.randrange(20) for _ in outcomes]
                if confidence == "n":
                    cuts = sorted(rng.randrange(101) for _ in outcomes[1:])
                    shares = [high - low for low, high in zip([0, *cuts], [*cuts, 100], strict=True)]
                    said = rng.choice(["0", "7", "12.5", "40"])
                    p, counts = (
                        [f"{each / 100}" for each in shares],
                        [Fraction(said) * each / 100 for each in shares],
                    )
                else:
                    total = sum(counts) + len(counts)
                    p = [str(Fraction(count + 1, total)) for count in counts]
                    said = str(
                        Fraction(sum((count + 1) * (count + 2) for count in counts), total * (total + 1))
                    )
                answers.append((question, round, f"e{expert}", dict(zip(outcomes, p, strict=True)), said))
                for outcome, count in zip(outcomes, counts, strict=True):
                    totals.setdefault((question, round), dict.fromkeys(outcomes, Fraction(1)))[outcome] += (
                        count
                    )
    return answers, {
        key: {each: own[each] / sum(own.values()) for each in own} for key, own in totals.items()
    }


def long_rows(answers, where=lambda index: True, lone_yes=False):
    return [
        f"{question},{round},{name},{outcome},{share},{said if where(index) else ''}\n"
        for question, round, name, p, said in answers
        for index, (outcome, share) in enumerate(p.items())
        if not (lone_yes and outcome == "no")
    ]


def as_table(layout, answers, confidence, rng):
    if layout == "wide":
        every = list(dict.fromkeys(each for outcomes in OUTCOMES.values() for each in outcomes))
        rows = (
            ",".join([*labels, *(p.get(each, "") for each in every), said]) for *labels, p, said in answers
        )
        return "\n".join(
            [f"question,round,name,{','.join('p_' + each for each in every)},{confidence}", *rows]
        )
    rows = {
        "long": lambda: long_rows(answers),
        "by expert": lambda: long_rows(sorted(answers, key=lambda answer: answer[2])),
        "said once": lambda: long_rows(answers, lambda index: index == 1),
        "lone yes": lambda: long_rows(answers, lone_yes=True),
        "by outcome": lambda: sorted(long_rows(answers), key=lambda row: row.split(",")[3]),
        "shuffled": lambda: rng.sample(rows := long_rows(answers), len(rows)),
        "spaced": lambda: [row + "\n" * (number % 7 == 0) for number, row in enumerate(long_rows(answers))],
        "own row": lambda: (
            long_rows(answers, lambda _: False) + [f"{q},{r},{n},,,{c}\n" for q, r, n, _, c in answers]
        ),
    }[layout]()
    return f"question,round,name,outcome,p,{confidence}\n" + "".join(rows)


def found(done):
    assert not done.faults, str(done.faults[0])
    return {each.summary.topic: dict(zip(each.outcomes, each.q, strict=True)) for each in done.results}


@both_paths
@pytest.mark.parametrize("confidence", ["b", "n"])
@pytest.mark.parametrize(
    "layout",
    ["wide", "long", "by expert", "said once", "lone yes", "by outcome", "shuffled", "spaced", "own row"],
)
def test_every_layout_gives_the_exact_q(layout, confidence, large):
    for seed in range(3):
        answers, expected = panel(rng := random.Random(seed), confidence)
        done = run(as_table(layout, answers, confidence, rng), large, block=700 * 3**seed, prior=1)
        assert found(done) == expected
        assert {each.status for each in done.results} == {"stated" if confidence == "n" else "exact"}


@pytest.mark.parametrize("confidence", ["b", "n"])
@pytest.mark.parametrize("layout", ["wide", "long", "by expert", "said once", "lone yes", "by outcome"])
def test_the_screen_takes_these_layouts_whole(layout, confidence, monkeypatch):
    answers, expected = panel(rng := random.Random(5), confidence, experts=30)
    monkeypatch.setattr(ScannedFile, "add", lambda *_: pytest.fail("a type was left to the engine"))
    assert found(run(as_table(layout, answers, confidence, rng), True, block=10**6, prior=1)) == expected


@both_paths
@pytest.mark.parametrize("form", ["csv", "json"])
def test_counts_and_reports_keep_their_rounds_and_outcomes(large, form):
    answers, expected = panel(rng := random.Random(2), "b")
    counts = run(as_table("long", answers, "b", rng), large, job=recover, prior=1)
    reports = run(written(RecoveryDescription([counts]), form), large, job=report)
    assert not reports.notes
    assert found(run(written(ReportsDescription([reports]), form), large)) == expected


@both_paths
def test_counts_of_wholly_separate_questions_have_their_own_outcomes(large):
    text = "question,name,outcome,count\nq,x,a,3\nq,x,b,1\nr,x,c,1\nr,x,d,0\nr,x,e,2\ns,x,a,4\n"
    reports = written(ReportsDescription([run(text, large, job=report, prior=1)]), "json")
    assert [list(map(str, each.q)) for each in run(reports).results] == [
        ["2/3", "1/3"],
        ["1/3", "1/6", "1/2"],
        ["5/6", "1/6"],
    ]


@both_paths
@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("p,n", "0.1,10", {}),
        ("p_yes,n", "10%,10", {}),
        ("P,N", "10,10", {"percent": True}),
        ("p_yes,p_no,n", "10,90%,10", {"percent": True}),
        ("p_yes,p_no,n", "0.099,0.891,10", {}),
        ("outcome,p,n", "Yes,1/10,10", {}),
        ("outcome,p,n", ",.1,1e1", {}),
    ],
)
def test_twelve_experts_at_a_tenth(header, row, options, large):
    text = f"name,{header}\n" + "".join(f"e{number},{row}\n" for number in range(12))
    result = result_of(text, large, prior=1, **options)
    assert (result.q[0], result.status, result.observations) == (Fraction(13, 122), "stated", 120)


def size_of(low, p, high, **options):
    return api.aggregate(
        {"prior": 1, "types": [{"p": [p, 1 - p], "low": low, "high": high}]}, **options
    ).observations


def excess(n, p, level, width):
    low, high = stats.beta.interval(level, n * p + 0.5, n * (1 - p) + 0.5)
    return high - low - width


def test_a_range_counts_as_the_sample_that_would_give_it():
    for *report_, n in [
        (".45", ".6", ".7", "39.7"),
        (".4", ".5", ".6", "65.8"),
        (0, 0, ".1", 18),
        (0, ".5", 1, 0),
    ]:
        assert size_of(*map(Fraction, report_)) == Fraction(n)
    half = Fraction(1, 2)
    assert (
        size_of(half, half, half)
        == size_of(half, half, Fraction(".55"))
        > size_of(half, half, Fraction(".56"))
    )
    rng = random.Random(3)
    for _ in range(60):
        low, p, high = sorted(Fraction(rng.randrange(5, 95), 100) for _ in range(3))
        level = rng.choice(["0.8", "0.9", "0.99"])

        n = optimize.brentq(excess, 0, 1e5, (float(p), float(level), max(float(high - low), 0.05)))
        assert size_of(low, p, high, range_level=level) == Fraction(f"{n:.3g}")


@pytest.mark.parametrize(
    "rows",
    [
        "yes,.6,.45,.7\na,no,.4,,",
        "yes,.6,.45,.7\na,no,.4,.45,.7",
        "yes,.6,.45,.7\na,no,.4,.3,.55",
        "yes,.6,,\na,no,.4,.3,.55",
    ],
)
def test_a_range_may_stand_on_either_row(rows):
    assert result_of(f"name,outcome,p,low,high\na,{rows}\n", prior=1).observations == Fraction("39.7")


@both_paths
def test_a_lone_rounded_chance_is_trusted_only_to_its_own_digits(large):
    # 1 − p shows eight significant digits, and the file was written with six.
    rows = []
    for yes, no in [(1, 98), (1, 151), (41, 8)]:
        b = Fraction(yes * (yes + 1) + no * (no + 1), (yes + no) * (yes + no + 1))
        rows.append(f"{yes / (yes + no):.6g},{b}")
    assert result_of("\n".join(["p,b", *rows]), large, prior=1).alpha == (41, 255)


@both_paths
def test_a_prior_column_gives_each_question_its_own(large):
    text = "question,name,outcome,p,n,prior\n" + "".join(
        f"q,{name},a,1,2,{3 if name == 'x' else ''}\nq,{name},b,0,2,1\n"
        f"r,{name},c,0,2,1/2\nr,{name},d,1,2,1/2\n"
        for name in "xyz"
    )
    assert [each.alpha for each in run(text, large).results] == [(9, 1), (0.5, 6.5)]
    assert "the two priors differ" in str(fault_of(text, large, prior=2))
    named = run(text, large, prior="a=1,b=2,c=3,d=4", ignore="prior")
    assert [each.alpha for each in named.results] == [(7, 2), (3, 10)]


@both_paths
def test_blanks_in_a_form(large):
    text = "question,name,outcome,p,n\nq,x,a,1,4\nq,x,b,,\nq,y,a,,\nq,y,b,,\nq,z,a,.5,\nq,z,b,.5,2\n"
    done = run(text, large, prior=1)
    assert (done.results[0].alpha, done.notes) == (
        (6, 2),
        ["in: left out 1 blank answer, the first at line 4"],
    )
    # A blank row far from the others still names an outcome.
    text = "name,outcome,p,n\nx,a,.5,2\nx,b,.5,2\ny,a,1,2\ny,b,0,2\nx,c,,\ny,c,,\n"
    assert result_of(text, large, prior=1).alpha == (4, 2, 1)


LONG = "question,name,outcome,p,n\nq,x,a,.5,4\nq,x,b,.5,4\n"


@both_paths
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LONG + "q,y,a,.5,4\nq,y,b,.5,5\n", 'line 5, question "q", type "y", n: it differs'),
        (LONG + "q,y,a,.5,\nq,y,b,.5,\n", "the confidence is missing"),
        (LONG + "q,y,a,.5,4\nq,y,b,,4\n", 'the p of "b" is blank, and the others do not sum to 1'),
        (LONG + "q,y,a,.5,4\nq,y,c,.5,4\n", 'it has no row for "c"'),
        (LONG + "q,y,a,.5,4\nq,y,B,.5,4\n", '"B" looks like "b"'),
        (
            LONG + "q,y,a,.5,4\nq,y,b,.5,4\nq,x,a,.5,4\nq,x,b,.5,4\n",
            'line 6, question "q", type "x": it has a second p',
        ),
        (LONG + "q,y,a,.5,4\nq,y,b,half,4\n", 'line 5, question "q", type "y", p: "half" is not a number'),
        (LONG + "q,y,a,.5,4\nq,y,b,.4,4\n", "p sums to 90%"),
        (LONG + "q,y,a,60,4\nq,y,b,40,4\n", "--percent"),
        (LONG + "q,y,a,1.1,4\nq,y,b,-.1,4\n", "-1/10 is not a probability"),
        (LONG + "q,y,a,.5,4\n,y,b,.5,4\n", "line 5: the question is blank"),
        (LONG + "q,,a,.5,4\nq,,b,.5,4\n", "line 4: the name is blank"),
        (LONG + 'q,"",a,.5,4\nq,"",b,.5,4\n', "the name is blank"),
        (LONG + "q,y,a,,\nq,y,b,,\nq,y,c,,\n", 'it has no row for "c"'),
        ("name,outcome,p,n,prior\nx,,.3,10,1\ny,yes,.3,10,5\n", "yes has two priors"),
        ("# prior: 3\nname,outcome,p,n,prior\nx,a,.3,10,1\nx,b,.7,10,1\n", "the two priors differ"),
        (LONG + "q,x,,1,4\n", "totals row"),
        (LONG + "q,x,Total,1,4\n", "p sums to 200%"),
        ("name,p,n\nx,.5,-1\n", "not a number of cases"),
        ("name,p,n\nx,.5,80%\n", "not a number of cases"),
        ("name,p,n\nx,80,5\n", "--percent"),
        ("name,p,n,b\nx,.5,4,2/3\n", "given twice"),
        ("name,p,low\nx,.5,.4\n", "the other end"),
        ("name,p,low,high\nx,.7,.2,.4\n", "not between low"),
        ("name,p_a,p_b,p_c,low,high\nx,.5,.25,.25,.4,.6\n", "for two outcomes"),
        ("name,p_rain,n\nx,.5,4\n", "at least 2 outcomes"),
        (
            "name,p_a,p_b,p_c,n\nx,.5,.5,,4\ny,.5,.25,.25,4\n",
            'line 2, p of "c": the number is missing, but line 3',
        ),
        ("name,p_yes,p_no,n\nx,.5,,4\ny,.5,.5,4\n", 'p of "no": the number is missing'),
        ("round,name,p,n\n1,x,.5,4\n,y,.5,4\n", "has no round"),
        ("round,name,p,n\n1,x,.5,4\n1.0,y,.5,4\n", 'the round "1.0" looks like "1"'),
        ("round_id,name,agents,p,n\n1,x,1,.5,4\n2,y,1,.5,4\n", 'looks like "round"'),
        ("question,outcome,p,n\nq,a,,\nq,b,,\n", "every question is left blank"),
    ],
)
def test_a_doubtful_answer_is_refused(text, words, large):
    assert words in str(fault_of(text, large, prior=1))


@both_paths
@pytest.mark.parametrize("text", ["p,n\n20,4\n0.5,4\n", "p_a,p_b,b\n80,20,0.7\n", "p,low,high\n.5,.4,.6\n"])
def test_percent_refuses_what_may_be_a_probability(text, large):
    assert "may be a probability or a percentage" in str(fault_of(text, large, prior=1, percent=True))


@both_paths
def test_json_takes_rounds_and_stated_confidence(large):
    types = [f'{{"round":{1 + number % 2},"p":[0.1,0.9],"n":10}}' for number in range(24)]
    done = run(f'{{"prior":1,"types":[{",".join(types)},{{"round":2,"p":["1/2","1/2"],"b":"2/3"}}]}}', large)
    assert [(each.summary.round, each.q[0], each.summary.stated) for each in done.results] == [
        (round, Fraction(13, 122), 12) for round in "12"
    ]


def test_forms_are_named_after_their_files_and_the_record_says_what_went_in(tmp_path):
    for name, rows in {
        "north": "q,a,.5,4\nq,b,.5,\n",
        "south": "q,b,0,12\nq,a,1,\n",
        "all": "q,a,1,0\nq,b,0,\n",
    }.items():
        (tmp_path / f"{name}.csv").write_text("question,outcome,p,n\n" + rows)
    (tmp_path / "west.csv").write_text("question,p_a,p_b,b\nq,1/2,1/2,1/2\n")
    paths = [str(tmp_path / f"{name}.csv") for name in ("north", "south", "all", "west")]
    [line] = json_lines("aggregate", *paths, "--combine", "--prior", "1", "--skip-unreachable")
    assert line["alpha"] == ["15", "3"]
    assert (line["prior"], line["scale"], line["observations"]) == (["1", "1"], "4", "16")
    assert (line["largest"]["name"], line["largest"]["share"]) == ("south", 0.75)
    assert (line["files"], line["skipped"]) == (paths, ["west"])
    recovered = api.recover(paths[:3], combine=True, prior=1)
    assert [(each.name, each.counts) for each in recovered.types] == [
        ("north", (2, 2)),
        ("south", (12, 0)),
        (paths[2], (0, 0)),
    ]
    assert dagg("check", *paths[:3], "--combine").returncode == 0
    assert dagg("check", *paths, "--combine", "--prior", "1").returncode == 1
    assert "--combine" in dagg("recover", *paths).stderr


def test_conflict_widens_the_interval_and_leaves_q(tmp_path):
    apart, agreed = (
        result_of(f"name,p,n\nx,{one},20\ny,{other},20\n", prior=1, interval=0.9)
        for one, other in ((0.1, 0.9), (0.5, 0.5))
    )
    assert apart.q == agreed.q
    assert (apart.conflict.is_raised, agreed.conflict.is_raised) == (True, False)
    assert apart.conflict.dispersion == pytest.approx(
        stats.chi2_contingency([[2, 18], [18, 2]], False).statistic
    )
    for result, size in ((apart, 21 / 25.6), (agreed, 21)):
        assert result.intervals[0] == pytest.approx(stats.beta.interval(0.9, size, size))
    [line] = json_lines("aggregate", "--interval", ".9", stdin="name,p,n\nx,.1,20\ny,.9,20\n")
    assert (line["conflict"]["most"], line["conflict"]["p_value"] < 0.01) == (["x", "y"], True)


def test_relaxed_points_to_n():
    assert "give n in place of b" in str(fault_of("p,b\n0,1\n", prior=1, relaxed=True))
    outside = run("p,b\n" + "0.1,271/325\n" * 12, prior=1, relaxed=True)
    assert outside.results[0].q[0] == Fraction(34, 1220)
    assert "give n in place of b" in outside.notes[0]
    assert not run("p,b\n0.3,0.6\n0.6,0.55\n", prior=1, relaxed=True).notes


def forms(folder, **texts):
    for name, rows in texts.items():
        (path := folder / f"{name.replace('_', '/')}.csv").parent.mkdir(exist_ok=True)
        path.write_text("# prior: 1\nquestion,round,p,n\n" + rows)
        yield path


def test_a_form_that_keeps_its_old_round_does_not_count_twice(tmp_path):
    paths = list(forms(tmp_path, one_x="q,1,.9,10", one_y="q,1,.5,10", two_x="q,1,.8,10", two_y="q,2,.6,10"))
    with pytest.raises(api.InputError, match="its own round"):
        api.aggregate_all(paths, combine=True)
    alike = list(forms(tmp_path, north_form="q,1,.9,10", south_form="q,1,.5,10"))
    assert api.aggregate(alike, combine=True).q[0] == Fraction(15, 22)


def test_questions_keep_the_forms_order_whoever_skips_them(tmp_path):
    paths = forms(tmp_path, blank="a,1,,\nb,1,,", x="a,1,,\nb,1,.5,4", y="b,1,.5,4\na,1,.5,4")
    done = dagg("aggregate", *paths, "--combine", "--scale", 2, "--format", "csv")
    assert (done.returncode, [line[0] for line in done.stdout.splitlines()[1::2]]) == (0, ["a", "b"])
    assert "the scale is 2, but only 1 answered" in done.stderr
    assert "every question is left blank" in dagg("aggregate", tmp_path / "blank.csv", "--combine").stderr


@both_paths
@pytest.mark.parametrize(
    ("one", "other"), [("Rain?", "Rain"), ("summer's rain", "summer’s rain"), ("Go!", "go.")]
)
def test_a_question_does_not_split_over_its_punctuation(one, other, large):
    assert "looks like" in str(fault_of(f"question,p,n\n{one},.5,4\n{other},.5,4\n", large, prior=1))
    assert "looks like" in str(fault_of(f"name,p,n\n{one},.5,4\n{other},.5,4\n", large, prior=1))


@both_paths
def test_a_long_table_may_drop_its_names(large):
    result = result_of(LONG + "q,y,a,1,4\nq,y,b,0,4\n", large, prior=1, ignore="name")
    assert (result.alpha, result.largest.name) == ((7, 3), None)


@pytest.mark.parametrize("asked", ["question", "round"])
def test_someone_who_skipped_everything_still_shares_the_budget(asked):
    reports = f"{asked},name,p,b\n1,x,.8,.7\n1,y,.4,.6\n1,z,,\n1,Total,,\n"
    paid = json_lines("score", "--samples", "yes,yes", "--budget", 600, stdin=reports)
    assert [each["payment"] for each in paid] == ["313.50", "260.25", "26.25"]


@both_paths
def test_someone_who_skips_may_still_give_the_prior_or_have_a_weight(large):
    done = run("name,outcome,p,n,prior\nb,x,,,5\nb,y,,,2\na,x,.3,10,\na,y,.7,10,\n", large)
    assert (done.results[0].q[0], len(done.notes)) == (Fraction(8, 17), 1)
    assert result_of("question,name,agents,p,n\nq,a,2,.3,10\nq,b,3,,\n", large, prior=1).alpha == (7, 15)


def test_a_copied_range_does_not_depend_on_the_order_of_its_rows():
    rows = ["a,x,.3,.2,.4\n", "a,y,.7,.2,.4\n"]
    one, other = (
        result_of("name,outcome,p,low,high\n" + "".join(each), prior=1) for each in (rows, rows[::-1])
    )
    assert one.q == other.q[::-1]
