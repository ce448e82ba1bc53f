"""The one driver: from a file, small or large, or from a model, to each society's sum or its types."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from typing import Any, NamedTuple, cast

from pydantic import ValidationError

from dirichlet_cli.core.errors import DaggError
from dirichlet_cli.core.job import Progress, Run, no_progress
from dirichlet_cli.core.labels import cleaned
from dirichlet_cli.core.numbers import Stated, Whole, has_decimals
from dirichlet_cli.society.engine.precision import BEFORE_ANY_DIGITS, Digits, Precision, Shown
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Evidence, counts_of
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.engine.tally import Entry
from dirichlet_cli.society.models import CountedType, Counts, Overrides, SentType, Society, faults_of
from dirichlet_cli.society.options import ScanOptions
from dirichlet_cli.society.read.csv import CsvFields, CsvReader
from dirichlet_cli.society.read.objects import Input, ModelReader
from dirichlet_cli.society.read.records import COUNTS, LONG_COUNTS, REPORTS, Reader, Record
from dirichlet_cli.society.scanned import Goal, Scanned, ScannedFile, Written
from dirichlet_cli.tables.csv_text import CsvText
from dirichlet_cli.tables.source import Source, name_of, open_source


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
                source, reader = None, cast(Reader, ModelReader(given, run.file, overrides, options.ignore))
            else:
                source = stack.enter_context(open_source(given, options.encoding))
                reader = _reader_for(source, options, overrides, is_counts)
            # Precision belongs to the whole file. So a pass starts again when the digits call for another.
            digits, file = Digits(), None
            while file is None or file.reading != _reading(options, goal, digits):
                file = ScannedFile(options, goal, _reading(options, goal, digits), every_fault)
                digits = _read_through(reader, source, file, digits, run, progress)
        if not is_shard:
            file.check_labels()
        return Scan(run, file.sound(reader.remarks, run), file)
    except DaggError as error:
        run.faults.append(error.at(run.file))
        return Scan(run, [], None)


def _reader_for(source: Source, options: ScanOptions, overrides: Overrides, is_counts: bool) -> Reader:
    if source.starts_like_json():
        from dirichlet_cli.society.read.json import JsonReader

        return JsonReader(source, COUNTS if is_counts else REPORTS, overrides, options.ignore)
    text = CsvText.find(source, [LONG_COUNTS, COUNTS] if is_counts else [REPORTS])
    fields = CsvFields(text, overrides, options.ignore)
    if text.layout is not LONG_COUNTS:
        return CsvReader(fields)
    from dirichlet_cli.society.read.long_counts import LongCountsReader

    if source.is_large:
        from dirichlet_cli.society.screen.long_columns import LongColumnsReader

        if reader := LongColumnsReader.of(fields, options.exact_labels):
            return reader
    return LongCountsReader(fields, options.exact_labels)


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
            run.lap("prove" if file.goal in (Goal.SUM, Goal.COUNTS) else "read")
            done += size
            progress(done / source.size if source else 1)
    return digits


def _left_for_the_engine(
    reader: Reader, source: Source | None, file: ScannedFile
) -> Generator[tuple[int, Digits | None, Iterable[Record]], None, None]:
    """Each batch's size, the digits that the screen saw in it, and the records that it did not take."""
    if source and source.is_large:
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
        return _Member(file.society(heading, fields.question, position), position, fields)
    question = fields.get("question")
    society = file.society(heading, cleaned(question) if isinstance(question, str) else None, position)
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
    for _, _, model in members:
        if isinstance(model, SentType):
            yield cast(list[Stated], model.p), model.b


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
    p, b, prior = cast(list[Stated], model.p), model.b, society.heading.known_prior
    if prior is None or file.goal is Goal.REPORTS:
        society.keep_report(Written.of(position, model, p))
        return
    evidence: Evidence | Unpinned | None
    if file.reading.relaxed or has_decimals((b, *p)):
        evidence = file.reading.evidence(p, b, prior)
        is_exact = isinstance(evidence, Evidence) and file.reading.is_exact(p, b, prior)
    else:
        counts = counts_of(p, b, prior)
        evidence, is_exact = None if counts is None else Evidence(counts), True
    if evidence is None:
        file.add_unreachable(society, Written.of(position, model, p))
    else:
        file.add(society, Entry(position, model.name, model.weight, evidence), is_exact)
