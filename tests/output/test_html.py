import csv
import io
import re
from html.parser import HTMLParser

import pytest
from helpers import dagg

HOSTILE = ["<script>alert(1)</script>", '"><img src=x onerror=y>', "a {{ 7 * 7 }} &amp; </style>"]
WEATHER = "examples/weather.json"
BACKTEST = ["backtest", "examples/history.csv", "--truth", "examples/history.truth.csv", "--forecasters"]
PANEL = """question,round,name,p,n
Rain?,2,Zelda,0.6,20
Rain?,2,Yusuf,0.5,10
Rain?,2,Xavier,0.7,10
Rain?,1,Zelda,0.2,20
Rain?,1,Yusuf,0.5,10
Rain?,1,Wanda,0.4,10
Strike?,1,Zelda,0.1,50
Strike?,1,Yusuf,0.1,50
Strike?,1,Xavier,0.9,40
"""


class Page(HTMLParser):
    def __init__(self, *arguments, code=0, **keywords):
        super().__init__()
        done = dagg(*arguments, "--format", "html", **keywords)
        assert done.returncode == code, done.stderr
        self.source, self.tags, self.attributes, pieces = done.stdout, set(), [], []
        self.handle_data = pieces.append
        self.feed(self.source.replace("<td", " <td"))
        self.text = " ".join("".join(pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def check_that_it_stands_alone(self):
        assert not self.tags & {"script", "img", "iframe", "object", "embed", "form", "base", "image", "use"}
        anchors = {f"#{value}" for name, value in self.attributes if name == "id"}
        for name, value in self.attributes:
            assert not name.startswith(("on", "src"))
            assert not name.endswith("href") or value in {*anchors, "data:,"}
        assert not re.search(r"url\(|@import|https?:", self.source)


def table(rows):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("command", "code", "expected"),
    [
        (["aggregate", WEATHER], 0, "“rain” a chance of 44%"),
        (["aggregate", "examples/two-places.csv", "--rounded-to", "2"], 3, "only bounds"),
        (["aggregate", WEATHER, "examples/unreachable.json"], 1, "This report is incomplete"),
        (["check", "examples/unreachable.json"], 1, "nearest reachable"),
        (["recover", "examples/votes.csv"], 0, "concentration"),
        (["score", WEATHER, "--samples", "rain,sun", "--stake", "10"], 0, "total owed"),
        (["verify-truthful", WEATHER], 0, "The rule is truthful"),
        (["pool", "examples/panel.csv"], 0, "Monday (3 forecasts) rain 50% 20–70%"),
        (["pool", "examples/history.csv"], 0, "pooled “yes”"),
        ([*BACKTEST, "--method", "median"], 0, "Calibration"),
        ([*BACKTEST, "--method", "mean"], 0, "left out 2 unresolved questions"),
    ],
    ids=str,
)
def test_every_page_stands_alone(command, code, expected):
    page = Page(*command, code=code)
    page.check_that_it_stands_alone()
    assert expected in page.text


@pytest.mark.parametrize("command", ["aggregate", "pool"])
def test_labels_stay_text(command):
    rows = [
        [question, name + "\x1b", outcome, "0.5", 10]
        for question in HOSTILE
        for name in HOSTILE
        for outcome in HOSTILE[:2]
    ]
    header = ["question", "name" if command == "aggregate" else "forecaster", "outcome", "p", "n"]
    page = Page(command, stdin=table([header, *rows]))
    page.check_that_it_stands_alone()
    assert all(label in page.text for label in HOSTILE)
    assert "\x1b" not in page.source


def test_data_has_no_page(tmp_path):
    done = dagg("simulate", "-o", tmp_path / "society.html")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "no HTML page" in done.stderr


def test_a_pool_finds_the_forecasts_of_questions_with_different_outcomes():
    given = {
        "z": {"b": (0.1, 0.3), "a": (0.9, 0.7)},
        "y": {"e": (0.5, 0.1), "d": (0.25, 0.5), "c": (0.25, 0.4)},
    }
    rows = [
        [question, name, outcome, p]
        for question, outcomes in given.items()
        for outcome, both in outcomes.items()
        for name, p in zip(("ann", "bo"), both, strict=True)
    ]
    text = table([["question", "forecaster", "outcome", "p"], *rows])
    assert "b 20% 10–30% a 80% 70–90% y (2 forecasts) e 30% 10–50%" in Page("pool", stdin=text).text
    assert re.search(r"e +0.3000 +0.10–0.50", dagg("pool", stdin=text).stdout)


def test_a_panel_report_says_what_moved_and_who_disagrees():
    text = Page("aggregate", stdin=PANEL).text
    assert "2 questions · 4 experts · 2 rounds" in text
    # (12 + 5 + 7 + 1) / 42, after (4 + 5 + 4 + 1) / 42.
    assert "a chance of 60%. That is up from 33% in round 1." in text
    assert "Of the 2 who answered both times, 1 changed their chances, none towards" in text
    assert re.search(r"Zelda 20 → 60% .*20 50%", text)
    assert "Xavier – → 70%" in text
    assert "Wanda 40% → –" in text
    assert "The experts disagree on 1 of 2 questions" in text
    assert "Furthest from the rest: Xavier" in text


def test_an_anonymous_report_does_not_depend_on_names_or_on_the_order_of_rows():
    header, *rows = PANEL.splitlines()
    page = Page("aggregate", "--anonymous", stdin=PANEL)
    assert not re.search("Zelda|Yusuf|Xavier|Wanda", page.source)
    assert "The experts disagree" in page.text
    reordered = "\n".join([header, *rows[5::-1], *rows[:5:-1]]).replace("Zelda", "Abe")
    # Who is who across questions must not show either.
    swapped = reordered.replace("Strike?,1,Xavier", "Strike?,1,Wanda")
    assert Page("aggregate", "--anonymous", stdin=swapped).source == page.source


@pytest.mark.parametrize("more", [[], ["--combine"]])
def test_an_anonymous_report_hides_files_and_their_order(more, tmp_path):
    files = [tmp_path / "zelda.csv", tmp_path / "yusuf.csv"]
    for file, p in zip(files, ("0.2", "0.7"), strict=True):
        file.write_text(f"question,p,n,{file.stem}_remark\nRain?,{p},10,x\n")
    options = ["--anonymous", *more, "--ignore", "zelda_remark,yusuf_remark"]
    page = Page("aggregate", *files, *options)
    assert not re.search("zelda|yusuf", page.source)
    assert Page("aggregate", *reversed(files), *options).source == page.source


def test_an_anonymous_report_hides_faults_and_the_skipped():
    for more, code in (([WEATHER], 1), (["--skip-unreachable"], 0)):
        page = Page("aggregate", "examples/unreachable.json", *more, "--anonymous", code=code)
        assert not re.search("radar|examples", page.source)


@pytest.mark.parametrize("more", [[], ["--format", "json"], ["--format", "html", "--plot", "never.svg"]])
def test_anonymous_is_never_ignored(more):
    done = dagg("aggregate", WEATHER, "--anonymous", *more)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--anonymous" in done.stderr
