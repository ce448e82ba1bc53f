"""The one driver: from a file, small or large, or from a model, to each society's sum or its types."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from typing import Any, NamedTuple, cast

from gmpy2 import mpq
from pydantic import ValidationError

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Progress, Run, no_progress
from dirichlet_cli.core.labels import cleaned
from dirichlet_cli.core.numbers import Stated, Whole, has_decimals
from dirichlet_cli.society.engine.precision import BEFORE_ANY_DIGITS, Digits, Precision, Shown
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Evidence
from dirichlet_cli.society.engine.tally import Entry
from dirichlet_cli.society.heading import Overrides, Topic
from dirichlet_cli.society.models import CountedType, Counts, SentType, Society, faults_of
from dirichlet_cli.society.options import ScanOptions, ScoreOptions, VerifyOptions
from dirichlet_cli.society.read.csv import CsvReader
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.objects import Input, ModelReader
from dirichlet_cli.society.read.records import (
    COUNTS,
    DRAWS,
    LONG_COUNTS,
    REPORTS,
    SEEN,
    Reader,
    Record,
    ScatteredRowsError,
)
from dirichlet_cli.society.scanned import Answer, Goal, Scanned, Written
from dirichlet_cli.society.scanned_file import ScannedFile
from dirichlet_cli.tables.csv_text import CsvText
from dirichlet_cli.tables.finding import find_table
from dirichlet_cli.tables.request import Request, Taken
from dirichlet_cli.tables.source import Source, name_of, open_source

_LARGEST_PANEL = 1000


class Scan(NamedTuple):
    run: Run[Any]
    """With the faults, the notes and the times. The job adds its results."""
    sound: list[Scanned]
    """The societies without a fault, in order of first appearance."""
    file: ScannedFile | None
    """None if it could not be read at all."""


class _Member(NamedTuple):
    society: Scanned
    position: int
    model: SentType | CountedType


def scan(
    given: Input,
    options: ScanOptions,
    goal: Goal,
    progress: Progress = no_progress,
    *,
    every_fault: bool = False,
    is_shard: bool = False,
    main: Taken | None = None,
) -> Scan:
    """The labels of a shard are checked later, together with those of the other shards."""
    run: Run[Any] = Run(
        type(given).__name__.lower() if isinstance(given, Society | Counts) else name_of(given)
    )
    is_counts = goal is Goal.GIVEN_COUNTS
    overrides = Overrides(options.prior, options.scale, goal is not Goal.REPORTS, may_replace_prior=is_counts)
    try:
        with ExitStack() as stack:
            if isinstance(given, Society | Counts):
                source = None
                readers: Iterable[Reader] = [ModelReader(given, run.file, overrides, options.ignore)]
            else:
                source = stack.enter_context(open_source(given, options.encoding))
                if source.starts_like_json():
                    readers = [_json_reader(source, options, overrides, is_counts)]
                else:
                    text, _ = find_table(source, _request(options, is_counts, main))
                    source, readers = text.source, _readers_for(text, options, overrides, goal)
            for reader in readers:
                file = ScannedFile(options, goal, _reading(options, goal, Digits()), every_fault)
                with suppress(ScatteredRowsError):
                    file = _read(reader, source, file, run, progress)
                    if not is_shard or reader.remarks.trusts_the_order:
                        file.check_labels()
                    if not reader.remarks.trusts_the_order or file.is_regular(reader.remarks):
                        return Scan(run, file.sound(reader.remarks, run, is_shard), file)
            raise AssertionError("the last reader takes rows in any order")
    except DaggError as error:
        run.faults.append(error.at(run.file))
        return Scan(run, [], None)


def _json_reader(source: Source, options: ScanOptions, overrides: Overrides, is_counts: bool) -> Reader:
    from dirichlet_cli.society.read.json import JsonReader

    return JsonReader(source, COUNTS if is_counts else REPORTS, overrides, options.ignore, options.percent)


def _request(options: ScanOptions, is_counts: bool, main: Taken | None) -> Request:
    """With `main`, this is the job's second table."""
    layouts = [LONG_COUNTS, COUNTS] if is_counts else [REPORTS]
    second = DRAWS if isinstance(options, ScoreOptions) else None
    if isinstance(options, VerifyOptions) and options.counts is not None:
        second = SEEN
    return Request(layouts, options, options.percent, second, main)


def _readers_for(text: CsvText, options: ScanOptions, overrides: Overrides, goal: Goal) -> Iterator[Reader]:
    """One reader; but for a large long table, first those that are fast if its rows are regular."""
    is_counts, exact_labels = goal is Goal.GIVEN_COUNTS, options.exact_labels
    fields = CsvFields(text, overrides, options.ignore, options.percent)
    if not fields.is_long:
        yield CsvReader(fields)
        return
    if text.source.is_large and goal is not Goal.ANSWERS:
        from dirichlet_cli.society.screen.long_readers import fast_readers

        yield from fast_readers(fields, is_counts, exact_labels)
    from dirichlet_cli.society.read.long_counts import LongCountsReader
    from dirichlet_cli.society.read.long_reports import LongReportsReader

    yield (LongCountsReader if is_counts else LongReportsReader)(fields, exact_labels)


def _read(
    reader: Reader, source: Source | None, file: ScannedFile, run: Run[Any], progress: Progress
) -> ScannedFile:
    """Precision belongs to the whole file. So a pass starts again when the digits call for another."""
    digits = _read_through(reader, source, file, Digits(), run, progress)
    while (reading := _reading(file.options, file.goal, digits)) != file.reading:
        file = file.afresh(reading)
        digits = _read_through(reader, source, file, digits, run, progress)
    return file


def _reading(options: ScanOptions, goal: Goal, digits: Digits) -> Reading:
    if options.rounded_to is not None:
        return Reading(Precision.declared(options.rounded_to))
    if options.exact or options.relaxed or goal in (Goal.GIVEN_COUNTS, Goal.REPORTS):
        return Reading(relaxed=options.relaxed)
    return Reading(BEFORE_ANY_DIGITS if digits == Digits() else Precision.inferred(*digits))


def _read_through(
    reader: Reader,
    source: Source | None,
    file: ScannedFile,
    digits: Digits,
    run: Run[Any],
    progress: Progress,
) -> Digits:
    """One pass, which ends early if the digits that it returns call for another reading."""
    done = 0
    with closing(_left_for_the_engine(reader, source, file)) as batches:
        for size, screened_digits, records in batches:
            members: list[_Member] = []
            if screened_digits:
                digits = digits.joined(screened_digits)
            # Under a reading that is already known to be wrong, the screen has left nearly every record.
            if _reading(file.options, file.goal, digits) == file.reading:
                members = [member for record in records if (member := _validated(record, file))]
                digits = _with_digits_of(members, digits) if file.infers_precision else digits
            run.lap("read")
            if _reading(file.options, file.goal, digits) != file.reading:
                break
            for member in members:
                _take(member, file)
            run.lap("read" if file.goal in (Goal.GIVEN_COUNTS, Goal.REPORTS) else "prove")
            done += size
            progress(done / source.size if source else 1)
    return digits


def _left_for_the_engine(
    reader: Reader, source: Source | None, file: ScannedFile
) -> Generator[tuple[int, Digits | None, Iterable[Record]], None, None]:
    """Each batch's size, the digits that the screen saw in it, and the records that it did not take."""
    if source and source.is_large and file.goal is not Goal.ANSWERS:
        from dirichlet_cli.society.screen.screen import Screen

        yield from Screen(file).sift(reader.batches())
    else:
        yield from ((batch.size, None, batch.records()) for batch in reader.batches())


def _validated(record: Record, file: ScannedFile) -> _Member | None:
    """The record as a model. If it is malformed, its society gets the faults."""
    heading, position, fields, fault = record
    faults: list[DaggError] = [fault] if fault else []
    if isinstance(fields, dict) and not faults:
        try:
            fields = (CountedType if file.goal is Goal.GIVEN_COUNTS else SentType).model_validate(fields)
        except ValidationError as error:
            faults = faults_of(error, heading.outcomes.labels)
    if not isinstance(fields, dict):
        return _Member(
            file.society(heading, heading.topic_of(fields.question, fields.round), position), position, fields
        )
    labels = (cleaned(label) if isinstance(label, str) else None for label in map(fields.get, Topic._fields))
    society = file.society(heading, heading.topic_of(*labels), position)
    for each in faults:
        file.refuse(society, position, heading.placed(each, position, society.question, fields.get("name")))
    return None


def _with_digits_of(members: Iterable[_Member], digits: Digits) -> Digits:
    reports = [report for report in _reports(members) if has_decimals((report[1], *report[0]))]
    if not reports:
        return digits
    in_p = Shown.by(share for p, _ in reports for share in p)
    return digits.joined(Digits(in_p, Shown.by(b for _, b in reports)))


def _reports(members: Iterable[_Member]) -> Iterator[tuple[list[Stated], Stated]]:
    for society, _, model in members:
        if isinstance(model, SentType) and model.b is not None:
            p = cast(list[Stated], model.p)
            yield p[: len(society.heading.written_outcomes)], model.b


def _take(member: _Member, file: ScannedFile) -> None:
    """Add a well-formed type to its society. The readers have put its values in the order of the outcomes."""
    society, position, model = member
    society.enrol(position, model.name, model.weighting, bool(model.mass and model.mass.places))
    if isinstance(model, CountedType):
        if model.counts is None:
            file.refuse_unknown_counts(society, position, model.name)
        else:
            file.add(
                society, Entry(position, model.name, model.weight, Evidence(cast(list[Whole], model.counts)))
            )
        return
    p = cast(list[Stated], model.p)
    if file.goal is Goal.REPORTS:
        society.keep_report(Written.of(position, model, p))
        return
    if model.b is not None:
        evidence, is_exact = file.reading.recovered(p, model.b, society.heading.prior)
    else:
        try:
            evidence, is_exact = _stated_evidence(model, p, file.options.range_level), True
        except InputError as error:
            file.refuse(
                society, position, society.heading.placed(error, position, society.question, model.name)
            )
            return
        society.tally.stated += 1
    if evidence is None:
        file.add_unreachable(society, Written.of(position, model, p))
        return
    file.add(society, Entry(position, model.name, model.weight, evidence), is_exact)
    # A panel of relaxed reports is small, and its q is compared with them.
    if file.goal is Goal.ANSWERS or (file.reading.relaxed and len(society.answers) < _LARGEST_PANEL):
        society.answers.append(Answer.of(position, model, p, evidence))


def _stated_evidence(model: SentType, p: list[Stated], level: mpq) -> Evidence:
    from dirichlet_cli.society.engine.confidence import as_if_seen, sample_size_of_range

    if model.n is not None:
        return as_if_seen(p, model.n.value)
    assert model.low is not None
    assert model.high is not None
    return as_if_seen(p, sample_size_of_range(p, model.low, model.high, level))
