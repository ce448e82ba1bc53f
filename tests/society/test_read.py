"""Files as people save them give the clean result, or a message that names the cause, on both paths."""

import json
from fractions import Fraction

import oracle
import pytest
from helpers import check, fault_of, report, result_of, run

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.society.results.files import types_of

Q = [Fraction(4, 9), Fraction(5, 9)]
TABLE = """# prior: rain=1, sun=1
# scale: 2
name,mass,p_rain,p_sun,b
radar,1/2,4/5,1/5,39/55
almanac,0.5,0.1,0.9,46/55
"""
HEAD, BODY = TABLE[: TABLE.index("name")], TABLE[TABLE.index("name") :]
DOCUMENT = """{"outcomes": ["rain", "sun"], "prior": [1, 1], "scale": 2, "types": [
{"name": "radar", "mass": "1/2", "p": ["4/5", "1/5"], "b": "39/55"},
{"name": "almanac", "mass": 0.5, "p": [0.1, 0.9], "b": "46/55"}]}"""


def with_column(name, first, second, table=BODY):
    lines = table.splitlines()
    return HEAD + "".join(f"{line},{cell}\n" for line, cell in zip(lines, (name, first, second), strict=True))


def quote_all(text):
    return "".join(",".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in text.splitlines())


SAME = {
    "byte-order mark": "\ufeff" + TABLE,
    "CRLF": TABLE.replace("\n", "\r\n"),
    "CR": TABLE.replace("\n", "\r"),
    "no last line end": TABLE.rstrip(),
    "tabs": TABLE.replace(",", "\t"),
    "semicolons and decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "quoted decimal commas": TABLE.replace("0.1,0.9", '"0,1","0,9"'),
    "spaces": TABLE.replace(",", " , "),
    "spaces round quotes": HEAD + quote_all(BODY).replace(",", " , "),
    "quotes": quote_all(TABLE),
    "capitals": TABLE.upper(),
    "capital header": HEAD + BODY.upper(),
    "empty rows": TABLE.replace("\n", "\n\n,,,,\n"),
    "trailing separators": TABLE.replace("\n", ",,\n"),
    "title": "Weather panel, spring\nExported: 2027-01-02\n\n" + TABLE,
    "settings without a hash": TABLE.replace("# scale: 2", "Scale,2"),
    "commented header": TABLE.replace("name", "# name"),
    "comment": TABLE + "# checked twice\n",
    "percentages and exponents": TABLE.replace("0.1", "10%").replace("0.9", "9E-1").replace("0.5", "50 %"),
    "aliases": TABLE.replace("prior", "alpha0").replace("scale", "H").replace("name,mass", "id,mu"),
    "row numbers": HEAD + "".join(f"{i or ''},{line}\n" for i, line in enumerate(BODY.splitlines())),
    "awkward names": TABLE.replace("radar", '"a, ""b""\nc"').replace("almanac", '5" disk'),
    "numbered name": TABLE.replace("radar", "#1"),
    "header with a line break": with_column('"notes\n(optional)"', "", "late"),
    "no-break space": TABLE.replace(",", ";").replace("0.5", "50,0\u00a0%"),
    "comment with many spaces": "#" + " " * 140_000 + "x\n" + TABLE,
    "spare column": with_column("notes", "", '"fine, thanks"'),
    "JSON": DOCUMENT,
    "JSON with a mark and CRLF": "\ufeff" + DOCUMENT.replace("\n", "\r\n"),
    "JSON indented": json.dumps(json.loads(DOCUMENT), indent="\t", sort_keys=True),
    "JSON in capitals": DOCUMENT.upper(),
    "JSON keyed": DOCUMENT.replace("[0.1, 0.9]", '{"sun": 0.9, "rain": 0.1}').replace("[1, 1]", "1"),
    "JSON keys swapped": DOCUMENT.replace('["4/5", "1/5"]', '{"rain": 0.8, "sun": 0.2}').replace(
        "[0.1, 0.9]", '{"sun": 0.9, "rain": 0.1}'
    ),
    "JSON awkward names": DOCUMENT.replace("radar", r"a:b, {c\\").replace("almanac", r"\"x\", é"),
    "JSON spare keys": DOCUMENT.replace('"b"', '"tags": [{"b": 1}, null], "b"'),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
@pytest.mark.parametrize("block", [1, 1000])
def test_a_resaved_file_gives_the_clean_result(text, block, large):
    assert list(result_of(text, large, block=block).q) == Q


UNWEIGHTED = "name,p_rain,p_sun,b\nradar,4/5,1/5,39/55\nalmanac,0.1,0.9,46/55\n"
REFUSED = {
    "empty": (" \n", "it is empty"),
    "header only": (TABLE[: TABLE.index("radar")], "no types"),
    "no header": ("1/2,4/5,1/5,39/55\n", "no line is a header"),
    "header too far down": ("# remark\n" * 1001 + TABLE, "limit of 1,000 lines"),
    "no prior": (UNWEIGHTED, "no prior is given"),
    "unordered prior": ("# prior: 2,1\n" + UNWEIGHTED, "rain=2,sun=1"),
    "prior for another outcome": (TABLE.replace("sun=1", "snow=1"), '"snow" is not an outcome'),
    "ambiguous prior": ("# prior: 1,5\np1;p2;b\n1/2;1/2;3/5\n", "ambiguous"),
    "misspelt scale": (
        TABLE.replace("scale", "scael"),
        'line 2: "scael" is unknown here, but looks like "scale"',
    ),
    "late scale": (
        "# prior: 1\n" + UNWEIGHTED + "# scale: 5\n",
        "line 5: the scale is given below the header",
    ),
    "totals row": (TABLE + "Total,1,0.9,1.1,\n", "totals row"),
    "date": (TABLE.replace("4/5", "05-Apr"), 'line 4, type "radar", p of "rain": "05-Apr" is a date'),
    "date as a number": (TABLE.replace("4/5", "46117"), "turned a fraction into a date"),
    "workbook": (b"PK\x03\x04rest", "workbook"),
    "UTF-16": (TABLE.encode("utf-16"), "--encoding utf-16"),
    "Windows-1252": (
        TABLE.replace("radar", "radár").encode("cp1252"),
        "line 4: the text is not in the encoding",
    ),
    "extra cell": (TABLE.replace("0.1", "0,1"), "line 5: the row has 6 cells"),
    "missing cell": (TABLE.replace(",46/55", ""), 'line 5, type "almanac": the confidence is missing'),
    "unclosed quote": (TABLE.replace("radar", '"radar'), "line 4: a quoted cell"),
    "repeated header": (TABLE + BODY, "line 6: the header is repeated"),
    "row above the header": ("x,1/2,4/5,1/5,39/55\n" + TABLE, "line 1: a row of data stands above"),
    "commented row": (TABLE.replace("radar", "#radar"), "may be data or a comment"),
    "thousands": (TABLE.replace(",", ";").replace("mass", "agents").replace("0.5", "1.000"), "ambiguous"),
    "bare percentages": (TABLE.replace("0.1,0.9", "10,90"), "% sign"),
    "repeated column": (with_column("B", 1, 2), "are the same field"),
    "near question": (with_column("question_id", "a", "b"), 'looks like "question"'),
    "near mass": (TABLE.replace("mass", "mas"), 'looks like "mass"'),
    "possible weight": (with_column("population", 5, 7, UNWEIGHTED), '--ignore "population"'),
    "JSON syntax": (DOCUMENT.replace('"39/55"', "39/55"), "line 2, column 62: this is not valid JSON"),
    "JSON under a comment": ("// panel\n" + DOCUMENT, "JSON starts on line 2"),
    "JSON list": (f"[{DOCUMENT}]", "a society is a JSON object"),
    "JSON repeated key": (
        DOCUMENT.replace('"b": "46', '"b": 1, "b": "46'),
        'types[1]: the key "b" is repeated',
    ),
    "JSON repeated types": (DOCUMENT.replace('"scale"', '"types": [1], "scale"'), '"types" is repeated'),
    "JSON repeated outcome": (
        DOCUMENT.replace("[0.1, 0.9]", '{"sun": 0.1, "sun": 0.9}'),
        '"sun" is repeated',
    ),
    "JSON true": (DOCUMENT.replace("0.5", "true"), 'types[1], type "almanac", mass: expected a number'),
    "JSON NaN": (DOCUMENT.replace("0.9", "NaN"), '"NaN" is not a number'),
    "JSON short p": (DOCUMENT.replace("0.1, ", ""), "1 value for 2 outcomes"),
    "JSON mixed weights": (DOCUMENT.replace('"mass": 0.5', '"agents": 1'), "weighed in different ways"),
    "JSON deep": (DOCUMENT.replace('"scale"', f'"x": {"[" * 101}{"]" * 101}, "scale"'), "limit of 100"),
    "JSON very deep": ('{"types": ' + "[" * 200_000, "limit of 100"),
    "too many outcomes": (
        json.dumps({"prior": 1, "types": [{"p": [0] * 100_001, "b": 1}]}),
        "limit of 100,000",
    ),
}


@pytest.mark.parametrize(("text", "words"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_file_is_refused_with_its_cause_and_a_remedy(text, words, large):
    fault = fault_of(text, large, block=10**6)
    assert words in str(fault)
    assert fault.remedy


def test_options_lift_the_refusals(large):
    assert list(result_of(with_column("population", 5, 7, UNWEIGHTED), large, ignore=["Population"]).q) == Q
    assert list(result_of(TABLE.encode("utf-16"), large, encoding="utf-16").q) == Q
    assert "not an encoding" in str(fault_of(TABLE, large, encoding="utf-99"))


def test_what_is_ignored_is_named(large):
    notes = run("Title\n" + with_column("notes", "a", "b"), large).notes
    assert notes == ["in: ignored the text above the header, on line 1", 'in: ignored the column "notes"']


def test_equivalent_accents_are_one_question(large):
    rows = "".join(f"{question},4/5,1/5,39/55\n" for question in ("caf\u00e9", "cafe\u0301", "Tea", "tea."))
    done = run("question,p1,p2,b\n" + rows, large, prior=1)
    assert [result.summary.types for result in done.results] == [2]
    assert len(done.faults) == 1
    assert '"tea." looks like "Tea"' in str(done.faults[0])


def test_numbered_columns_fix_the_order_wherever_they_stand(large):
    result = result_of("b,p_2,p_1\n39/55,1/5,4/5\n", large, prior="8,2")
    assert (result.outcomes, result.largest) == (("1", "2"), None)


def test_a_bad_row_far_down_is_reported_by_its_line(large):
    rows = [f'"two\nlines {number}",4/5,1/5,39/55\n\n' for number in range(1000)]
    text = "name,p1,p2,b\n" + "".join(rows[:500]) + "late,4/5,1/5,5/7\n" + "".join(rows[500:])
    assert fault_of(text, large, prior=1).place == 'in, line 1502, type "late"'


def test_check_lists_every_fault_and_repeated_name(large):
    done = run(
        "name,p1,p2,b\na,4/5,1/5,5/7\nb,x,y,1/2\na,4/5,1/5,39/55\nc,1/2,1/2,1\n", large, job=check, prior=1
    )
    assert [fault.place.split(", ")[1] for fault in done.faults] == [
        "line 2",
        "line 3",
        "line 3",
        "line 4",
        "line 5",
    ]
    assert done.faults[3].details == ("it is also at in, line 2",)


def test_the_prior_that_would_make_every_report_reachable_is_offered(large):
    text = "p1,p2,b\n5/6,1/6,19/24\n1/2,1/2,5/8\n"
    assert "reachable under --prior 1/2" in str(fault_of(text, large, prior=1))
    assert "reachable under" not in str(fault_of(text + "4/5,1/5,39/55\n", large, prior=1))


@pytest.mark.parametrize("row", ["4/5,1/5,71/100", "0.5,0.5,0.75", "0.71,0.29,0.62"])
def test_no_prior_is_offered_that_nobody_would_use_or_that_rests_on_decimals(row, large):
    assert "reachable under" not in str(fault_of(f"p1,p2,b\n{row}\n", large, prior=1))


def test_a_report_on_many_outcomes_is_diagnosed():
    header = ",".join(f"p{number + 1}" for number in range(30_000))
    assert "unreachable" in str(fault_of(f"{header},b\n{'1/30000,' * 30_000}1/7\n", prior=1))


OTHER_PRIOR = "# prior: 2\nname,p_better,p_same,p_worse,b\neast,6/11,24/77,1/7,423/1001\n"


@pytest.mark.parametrize("key", ["prior", "alpha0"])
def test_a_prior_that_contradicts_the_file_is_refused(key, large):
    for text in (OTHER_PRIOR, oracle.society_json([[40, 22, 9]], [2, 2, 2])):
        text = text.replace("prior", key)
        assert "the two priors differ" in str(fault_of(text, large, prior=1))
        assert result_of(text, large, prior="2,2,2").alpha == (42, 24, 11)
        assert result_of(text, large, prior=1, ignore=["prior"]).summary.prior.values == (1, 1, 1)


def test_counts_may_be_reported_under_any_prior(large):
    assert result_of("# prior: 2\nc_a,c_b\n1,2\n", large, job=report, prior=1).prior.values == (1, 1)


def test_an_unreachable_report_is_shown_its_counts_and_its_nearest_neighbour():
    message = str(fault_of("p1,p2,b\n4/5,1/5,71/100\n", prior=1))
    assert "implied counts: (101/15, 14/15)" in message
    assert "nearest reachable: p = (4/5, 1/5), b = 39/55, from the counts (7, 1)" in message


LONG = "name,outcome,count\nradar,rain,7\nalmanac,sun,8\nradar,sun,1\n"


def test_long_and_wide_counts_give_the_same_reports(large):
    for text in (LONG, "name;c_rain;c_sun\nradar;7;1,0\nalmanac;0;8\n"):
        types = types_of(result_of(text, large, job=report, prior=1))
        assert [(member["name"], str(member["b"])) for member in types] == [
            ("radar", "39/55"),
            ("almanac", "46/55"),
        ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LONG + "radar,rain,2\n", 'line 5, type "radar": it has a second count'),
        (LONG + "almanac,Rain,2\n", '"Rain" looks like "rain"'),
        (LONG + "almanac,rain,1.5\n", "3/2 is not a count"),
        (LONG + "Total,,16\n", "totals row"),
        (LONG + "Total,rain,7\nTotal,sun,9\n", "totals row"),
        ("name,c_a,c_b\nx,1,2\ny,3,4\n,4,6\n", "line 4: this looks like a totals row"),
        ("name,c_a,c_b\nx,1,2\ny,3,4\nTotal (all sites),4,6\n", "line 4: this looks like a totals row"),
        (
            "question,name,outcome,count\nq,x,a,1\nq,x,b,1\nr,x,y,1\nr,x,n,1\ns,x,z,1\n",
            '"z" is its only outcome',
        ),
        ("name,c_a,c_b\nSwitzerland,40,60\nx,10,20\ny,30,40\n", "line 2: this looks like a totals row"),
        ('{"types": [{"counts": [1, 2]}, {"counts": null}]}', "types[1]: its counts are not known"),
        ("name,c_a,c_b,c_total\nx,1,2,3\n", "total of the others"),
        ('name,c_a,c_b\nx,"1,000",2\n', "ambiguous"),
    ],
)
def test_doubtful_counts_are_refused(text, words, large):
    fault = fault_of(text, large, job=report, prior=1)
    assert isinstance(fault, InputError)
    assert words in str(fault)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# agents: 20\np_a,p_b,b\n1/2,1/2,2/3\n", "may be meant as the scale"),
        ("# scale (H): 20\np_a,p_b,b\n1/2,1/2,2/3\n", 'looks like "scale"'),
        ("agents\tp_a\tp_b\tb\n1.200\t0,5\t0,5\t0,6\n", "ambiguous"),
        ("name,outcome,count\nx,a,1\n", "`dagg report`"),
        ("question,forecaster,probability\nq,x,1\n", "`dagg pool`"),
        ('{"types":[{"p":[0.5,0.5],"b":0.6,"size":null},{"p":[0.5,0.5],"b":0.6,"size":7}]}', "holds numbers"),
        (
            '{"types":[{"p":[0.5,0.5],"b":0.6,"size":"x"},{"p":[0.5,0.5],"b":0.6,"size":"7"}]}',
            "holds numbers",
        ),
    ],
)
def test_more_silent_misreads_are_refused(text, words, large):
    assert words in str(fault_of(text, large, prior=1))


def test_an_average_row_is_not_a_stated_belief(large):
    text = "name,p_a,p_b,b\nann,0.5,0.5,0.6\nAverage,0.5,0.5,0.6\n"
    assert "totals row" in str(fault_of(text, large, prior=1, relaxed=True))


def test_five_significant_digits_are_not_trusted_to_six_places(large):
    reports = (oracle.report([seen, 300 - seen], [1, 1]) for seen in range(3, 200, 7))
    text = "p_a,p_b,b\n" + "".join(",".join(f"{float(x):.5g}" for x in (*p, b)) + "\n" for p, b in reports)
    assert result_of(text, large, prior=1).summary.precision.p == Fraction(1, 10**5)


def test_counts_under_a_comment_are_sent_to_the_right_command():
    assert "dagg report" in fault_of("# prior: 1\nname,outcome,count\nx,a,1\n").remedy
