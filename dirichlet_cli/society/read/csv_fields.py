"""What every table of societies or counts has: a header, settings above it, and rows of fields."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.labels import Outcomes, label_in, per_outcome
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.society.engine.recovery import GivenPrior, Prior
from dirichlet_cli.society.heading import Heading, Overrides, Topic
from dirichlet_cli.society.models import Setting, validated
from dirichlet_cli.society.read import unknown
from dirichlet_cli.society.read.records import (
    CONFIDENCE,
    KEYS,
    LABELS,
    ONLY_WHEN_LONG,
    REPORTS,
    WEIGHTS,
    Remarks,
    Unanswered,
    with_whole_types,
)
from dirichlet_cli.society.read.shares import YES_OR_NO
from dirichlet_cli.society.read.unknown import SETTINGS
from dirichlet_cli.tables.csv_text import CsvText, Row, loose_cells

# No pattern gives back what it has taken, so a line costs no more than its length.
_ASSIGNMENT = re.compile(r"(#*+)\s*+([^\s:=,;|]{1,40}+)(?:\s*+[:=][,;\t|]?|\s*+[,;|]|[^\S\t]*+\t)(.*)")
_NUMBER_WITH_KEY = re.compile(r"#++\s*+([^:=,;|]{1,40}?)\s*+[:=][\s,;|]*+[0-9][0-9./]*+[\s,;|]*+$")
_SPACED_ASSIGNMENT = re.compile(r"(#++)\s*+(\w{1,40}+)\s++([0-9.].*)")


class CsvFields:
    """A table's header and settings, checked for silent misreads, and the fields of each of its rows."""

    def __init__(self, text: CsvText, overrides: Overrides, ignore: Collection[str], percent: bool) -> None:
        self.text, self.remarks, self._overrides, self._ignore = text, Remarks(), overrides, ignore
        self.places, self.percent, self.drops_names = text.source.places, percent, "name" in ignore
        try:
            self.header = text.layout.resolve(text.names, ignore)
            self.is_long = "outcome" in self.header.fields and not self.header.outcomes
            if self.is_long:  # only its name holds a type's rows together
                self.header = text.layout.resolve(text.names, set(ignore) - {"name"})
            elif not self.header.fields.keys().isdisjoint(ONLY_WHEN_LONG):
                self.header = with_whole_types(text.layout).resolve(text.names, ignore)
            text.layout.absent_from(self.header)
            if self.header.fields.keys() >= set(WEIGHTS):
                raise InputError(
                    "there are columns for both mass and agents", "keep one, or name the other in --ignore"
                )
        except InputError as error:
            raise error.at(self.places.of(text.header_line)) from None
        self._numeric = [index for field, index in self.header.fields.items() if field not in LABELS]
        self._numeric += self.header.outcomes.values()
        self._answer = set(self._numeric).difference(map(self.header.fields.get, WEIGHTS))
        vector = text.layout.numbers[0]
        self._columns = self.header.fields | {
            f"{vector} of {quoted(label)}": index for label, index in self.header.outcomes.items()
        }
        self._headings: dict[object, Heading] = {}
        settings = self._settings_above()
        if self.header.unknown:
            self._check_unknown([*self.header.fields, *settings])
        self._setting = validated(Setting, settings)
        self._given_prior, self._prior_above = (
            _SharedPrior(overrides.prior),
            _SharedPrior(self._setting.prior),
        )
        self._first_notes = dict(self.remarks.notes)

    def forget_rows(self) -> None:
        """For a reader that starts where another gave up."""
        self._headings.clear()
        self.remarks = Remarks(dict(self._first_notes))

    def heading(
        self,
        outcomes: Outcomes,
        prior: GivenPrior | None = None,
        *,
        are_own: bool = False,
        is_yes_or_no: bool = False,
    ) -> Heading:
        """The same object for the same arguments. A prior may name more than a question's own outcomes."""
        key = outcomes, tuple(prior.items()) if isinstance(prior, Mapping) else prior, is_yes_or_no
        if key not in self._headings:
            overrides = self._overrides
            above: GivenPrior | None = self._setting.prior
            if are_own:
                overrides = replace(overrides, prior=self._given_prior.over(outcomes))
                above = self._prior_above.over(outcomes)
            if prior and above and Prior.over(outcomes, prior) != Prior.over(outcomes, above):
                raise InputError(
                    "the two priors differ: the column's, and the one above the header", "keep one of them"
                )
            setting = self._setting.model_copy(
                update={"prior": prior or (self._assumed_prior() if above is None else above)}
            )
            heading = overrides.heading(0, self.text.source.name, self.places, outcomes, setting)
            self._headings.setdefault(key, replace(heading, columns=self._columns, is_yes_or_no=is_yes_or_no))
        return self._headings[key]

    def yes_or_no(self, prior: GivenPrior | None = None) -> Heading:
        return self.heading(YES_OR_NO, prior, are_own=True, is_yes_or_no=True)

    @cached_property
    def for_faults(self) -> Heading:
        """For a type whose outcomes may not be known."""
        topic = Topic(self._setting.question, self._setting.round)
        return Heading(0, self.text.source.name, self.places, YES_OR_NO, topic, None, None, self._columns)

    def _assumed_prior(self) -> mpq | None:
        """Stated counts do not depend on the prior, so it is only the organiser's choice."""
        is_stated = self.text.layout.kind == REPORTS.kind and "b" not in self.header.fields
        if not is_stated or self._overrides.prior is not None or not self._overrides.needs_prior:
            return None
        self.remarks.notes["took the prior as 1 for each outcome; --prior gives another"] = None
        return mpq(1)

    def read(self, row: Row) -> tuple[dict[str, Any], InputError | None] | None:
        """A row's fields but for the per-outcome ones, and any fault in its shape. None for a comment."""
        cells, text = row.cells, self.text
        if fault := self._late_setting(row) or text.fault_in(row):
            return {}, fault
        if row.commented:
            return None
        is_cut_short = len(cells) < text.width
        cells += [""] * (text.width - len(cells))
        has_numbers = any(cells[index].strip() for index in self._numeric)
        if not has_numbers and (is_cut_short or not self._says_who_was_asked(cells)):
            shown = quoted(text.separator.join(cells).strip(text.separator))
            return {}, InputError(
                f"the row {shown} has no numbers", "complete it, delete it, or start it with #"
            )
        fields: dict[str, Any] = {}
        for field, index in self.header.fields.items():
            try:
                if field in LABELS:
                    fields[field] = label_in(cells[index])
                elif field not in CONFIDENCE or cells[index].strip():
                    fields[field] = text.number(cells[index])
            except InputError as error:
                return fields, error.at(field)
        return fields, None

    def is_unanswered(self, row: Row) -> bool:
        """A form may have its weights filled in already."""
        return not any(row.cells[index].strip() for index in self._answer) and self._says_who_was_asked(
            row.cells
        )

    def _says_who_was_asked(self, cells: Sequence[str]) -> bool:
        known = self.header.fields
        labels = [cells[known[field]].strip() for field in KEYS if field in known]
        # Beside only a name, such a row might as well be a remark.
        is_form = self.is_long or "question" in known or "round" in known
        return self.text.layout.kind == REPORTS.kind and is_form and all(labels)

    def skip(self, line: int, fields: Mapping[str, Any], heading: Heading | None = None) -> None:
        topic = self.for_faults.topic_of(fields.get("question"), fields.get("round"))
        self.remarks.unanswered[line] = Unanswered(self.places.of(line), topic, fields.get("name"), heading)

    def _late_setting(self, row: Row) -> InputError | None:
        found = _assignment(row.cells, self.text.separator) if row.commented else None
        if found and (field := self.text.layout.field_of(found[0])) in SETTINGS:
            return InputError(f"the {field} is given below the header", "give it once, above the header")
        return None

    def _settings_above(self) -> dict[str, object]:
        settings: dict[str, object] = {}
        other_keys: dict[int, str] = {}
        titles = []
        for number, line in enumerate(self.text.above, 1):
            cells, is_comment = loose_cells(line, self.text.separator), line.lstrip('" ').startswith("#")
            key, value = _assignment(cells, self.text.separator) or ("", "")
            field = self.text.layout.field_of(key)
            if folded(key) in self._ignore or field in self._ignore:
                continue
            if field in SETTINGS or (field in ("question", "round") and is_comment):
                settings[field] = self._setting_value(field, value, number, is_repeated=field in settings)
                continue
            if found := _NUMBER_WITH_KEY.match(self.text.separator.join(cells)):
                key = found[1]
            if key and folded(key) not in self._ignore:
                other_keys[number] = key
            if not is_comment and any(cell.strip() for cell in cells):
                titles.append(number)
        for number, key in other_keys.items():
            absent = unknown.absent_fields(SETTINGS, settings, self._overrides)
            try:
                unknown.refuse_near_miss(key, absent)
                unknown.refuse_head_count(key, absent)
            except InputError as error:
                raise error.at(self.places.of(number)) from None
        self.remarks.notes |= dict.fromkeys(self.text.title_notes(titles))
        return settings

    def _setting_value(self, field: str, written: str, line: int, is_repeated: bool) -> object:
        try:
            if is_repeated:
                raise InputError(f"the {field} is given twice", "keep one of the lines")
            value: object = written
            if field in SETTINGS:
                value = self.text.number(written) if field == "scale" else self._prior(written)
            validated(Setting, {field: value})
        except DaggError as error:
            raise error.at(self.places.of(line)) from None
        return value

    def _prior(self, written: str) -> object:
        number = self.text.number
        if self.text.separator != "," and (pair := re.fullmatch(r"([0-9]+),([0-9]+)", written)):
            if len(self.header.outcomes) == 2 and pair[1].strip("0") and pair[2].strip("0"):
                raise InputError(
                    f"the prior {quoted(written)} is ambiguous: it may be one decimal or two numbers",
                    f"write {pair[1]}.{pair[2]} or {pair[1]}; {pair[2]}",
                )
            return number(written)
        values = per_outcome(written)
        if isinstance(values, dict):
            return {label: number(value) for label, value in values.items()}
        return list(map(number, values)) if isinstance(values, list) else number(values)

    def _check_unknown(self, present: Collection[str]) -> None:
        absent = unknown.absent_fields([*self.text.layout.optional, *SETTINGS], present, self._overrides)
        rows = [row.cells for row in self.text.sample() if not row.commented]
        for index, name in self.header.unknown.items():
            values = [cells[index] for cells in rows if index < len(cells)]
            try:
                unknown.refuse_near_miss(name, absent)
                if unknown.may_be_weight(name, absent):
                    unknown.refuse_numbers(name, values)
            except InputError as error:
                raise error.at(self.places.of(self.text.header_line, index)) from None
            if name:
                self.remarks.notes[f"ignored the column {quoted(name)}"] = None
            elif index < self.text.width and any(values):
                self.remarks.notes[f"ignored the unnamed column {index + 1}"] = None


class _SharedPrior:
    """One that may name the outcomes of many questions."""

    def __init__(self, prior: GivenPrior | None) -> None:
        self._prior = prior
        self._labels: defaultdict[str, list[str]] = defaultdict(list)
        for label in prior if isinstance(prior, Mapping) else ():
            self._labels[folded(label)].append(label)

    def over(self, outcomes: Outcomes) -> GivenPrior | None:
        if not isinstance(self._prior, Mapping):
            return self._prior
        return {
            label: self._prior[label]
            for outcome in outcomes.labels
            for label in self._labels[folded(outcome)]
        }


def _assignment(cells: Sequence[str], separator: str) -> tuple[str, str] | None:
    """The key and value of a line like `# scale: 2`.

    It takes the line as cells because a spreadsheet quotes such a line and pads it with separators.
    """
    line = separator.join(cells).strip().rstrip(separator + " ")
    found = _ASSIGNMENT.fullmatch(line) or _SPACED_ASSIGNMENT.fullmatch(line)
    return (found[2], found[3].strip()) if found else None
