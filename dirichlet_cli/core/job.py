"""What every job has: options that are checked once, a run that it fills in, and a way in from Python."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from time import perf_counter
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import gmpy2
from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError, field_validator

from dirichlet_cli.core.errors import DaggError, DaggWarning, InputError

_Result = TypeVar("_Result")

Progress = Callable[[float], None]
"""Told from time to time what share of the work is done."""


def no_progress(share: float) -> None:
    pass


def progress_of_part(progress: Progress, number: int, parts: int) -> Progress:
    return lambda share: progress((number + share) / parts)


@dataclass
class Run(Generic[_Result]):
    """What came of one file: its results, its faults and notes, and how long each phase took."""

    file: str
    results: list[_Result] = field(default_factory=list)
    faults: list[DaggError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    has_only_bounds: bool = False
    has_negative_verdict: bool = False
    _last_lap: float = field(default_factory=perf_counter)

    def lap(self, phase: str | None) -> None:
        """Charge the time since the last lap to a phase, or to none."""
        now = perf_counter()
        if phase is not None:
            self.seconds[phase] = self.seconds.get(phase, 0) + now - self._last_lap
        self._last_lap = now

    def note(self, notes: Iterable[str]) -> None:
        self.notes += (f"{self.file}: {note}" for note in notes)

    def absorb(self, part: "Run[Any]") -> None:
        """Take over its faults, notes and times."""
        self.faults += part.faults
        self.notes += part.notes
        for phase, seconds in part.seconds.items():
            self.seconds[phase] = self.seconds.get(phase, 0) + seconds


class Flag(NamedTuple):
    """How the command line offers an option."""

    help: str
    metavar: str | None = None
    """None for a switch, or for a choice among the members of `kind`."""
    kind: Any = str
    """What Typer makes of the text."""
    names: tuple[str, ...] = ()
    """Where they are not just the keyword with dashes."""
    is_minor: bool = False
    """Such options stand last in the help."""


class Options(BaseModel):
    """A job's options, each with its check, its default and its `Flag`, for its command and its function."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, arbitrary_types_allowed=True)

    unused: ClassVar[tuple[str, ...]] = ()
    """Inherited options that this job does not take."""
    exclusive: ClassVar[dict[tuple[str, ...], str]] = {}
    """Options of which only one may be given, and what they are."""

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        """By keyword, each with its names."""
        flags = {}
        for keyword, info in cls.model_fields.items():
            if keyword not in cls.unused:
                flag = next(each for each in info.metadata if isinstance(each, Flag))
                flags[keyword] = flag._replace(names=flag.names or ("--" + keyword.replace("_", "-"),))
        return flags

    @classmethod
    def flag_of(cls, keyword: str) -> str:
        return cls.flags()[keyword].names[0]

    @classmethod
    def of(cls, **keywords: object) -> Self:
        """None stands for an option that was not given."""
        for keyword in keywords:
            if keyword not in cls.model_fields or keyword in cls.unused:
                raise TypeError(f"unexpected keyword argument {keyword!r}")
        given = {keyword: value for keyword, value in keywords.items() if value is not None}
        for group, meaning in cls.exclusive.items():
            chosen = [keyword for keyword in group if cls._is_set(keyword, given.get(keyword))]
            if len(chosen) > 1:
                names = " and ".join(map(cls.flag_of, chosen))
                raise InputError(f"{names} are {meaning}", "choose one")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise cls._first_fault(error) from None

    @classmethod
    def _is_set(cls, keyword: str, value: object) -> bool:
        return value is not None and (cls.model_fields[keyword].annotation is not bool or bool(value))

    @field_validator("*", mode="wrap")
    @classmethod
    def _of_the_right_type(cls, given: object, check: Callable[[object], object]) -> object:
        """A Python caller may pass anything, and each check expects only what its option takes."""
        try:
            return check(given)
        except (TypeError, AttributeError):
            raise InputError(
                f"it cannot be this {type(given).__name__}", "see the Python API's page"
            ) from None

    @classmethod
    def _first_fault(cls, error: ValidationError) -> InputError:
        complaint = error.errors()[0]
        fault = complaint.get("ctx", {}).get("error")
        if not isinstance(fault, InputError):
            fault = InputError(complaint["msg"], "see the help")
        if not complaint["loc"]:
            return fault
        keyword = str(complaint["loc"][0])
        place = cls.flag_of(keyword) + fault.place.removeprefix(keyword)
        return InputError(fault.problem, fault.remedy, fault.details, place)

    def is_given(self, keyword: str) -> bool:
        return keyword in self.model_fields_set and getattr(self, keyword) is not False


def whole_number(given: object, least: int, most: int) -> int:
    if not isinstance(given, Integral):
        raise InputError(f"{given!r} is not an integer", f"give one from {least:,} to {most:,}")
    if not least <= (number := int(given)) <= most:
        broken = f"past the limit of {most:,}" if number > most else f"below {least:,}"
        raise InputError(f"{number:,} is {broken}", f"give a number from {least:,} to {most:,}")
    return number


def between(least: int, most: int) -> PlainValidator:
    """The check of an option that is a whole number."""
    return PlainValidator(lambda given: whole_number(given, least, most))


def _seed(given: object) -> int:
    if not isinstance(given, Integral) or int(given) < 0:
        raise InputError(f"{given!r} is not a seed", "give an integer, 0 or more")
    return int(given)


Seed = Annotated[
    int, PlainValidator(_seed), Flag("The same seed gives the same output on one version of numpy.", "N", int)
]

_Options = TypeVar("_Options", bound=Options)

# Users' text is in double quotes, and is matched first so that it stays as it is.
_FLAG_IN_TEXT = re.compile(
    r'"[^"\n]*"|`[^`\n]*`|(?<![\w/-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w/=-]|\.\w)'
    r'(?: (?P<value>"[^"\n]*"|[^\s;]*[^\s;,:)]))?'
)
_FLAG_IN_PLACE = re.compile(r'"[^"\n]*"|(?<!\S)--[a-z-]+(?![^\s,\[])')
_WORDS_AS_VALUES = ("ignore", "rule", "method", "encoding")


@dataclass
class PythonCall(Generic[_Options]):
    options: _Options

    def results(self, runs: Iterable[Run[_Result]]) -> list[_Result]:
        """Notes become warnings, and the first fault is raised."""
        runs = list(runs)
        for run in runs:
            for note in run.notes:
                warnings.warn(in_keywords(note, type(self.options)), DaggWarning, stacklevel=3)
        for run in runs:
            if run.faults:
                raise run.faults[0]
        return [result for run in runs for result in run.results]


@contextmanager
def python_call(kind: type[_Options], keywords: Mapping[str, object]) -> Iterator[PythonCall[_Options]]:
    """Around each function of the API. Faults speak of keywords, and gmpy2 has its default context."""
    try:
        with gmpy2.context():
            yield PythonCall(kind.of(**keywords))
    except DaggError as fault:
        raise fault_in_keywords(fault, kind) from None


def fault_in_keywords(fault: DaggError, kind: type[Options]) -> DaggError:
    problem, remedy, *details = (
        in_keywords(text, kind) for text in (fault.problem, fault.remedy, *fault.details)
    )
    keywords = {flag.names[0]: keyword for keyword, flag in kind.flags().items()}
    place = _FLAG_IN_PLACE.sub(lambda found: keywords.get(found[0], found[0]), fault.place)
    return type(fault)(problem, remedy, tuple(details), place)


def in_keywords(message: str, kind: type[Options]) -> str:
    """Messages name options as flags: `--rounded-to 2` becomes `rounded_to=2`, and `--exact` `exact=True`."""
    keywords = {flag.names[0]: keyword for keyword, flag in kind.flags().items()}

    def as_keyword(found: re.Match[str]) -> str:
        if found["name"] is None:
            command = re.fullmatch("`dagg ([a-z-]+)`", found[0])
            return f"{command[1].replace('-', '_')}()" if command and command[1] != "schema" else found[0]
        keyword = keywords.get(f"--{found['name']}", found["name"].replace("-", "_"))
        value = found["value"] or ""
        rest = f" {value}" if value else ""
        if keyword in kind.model_fields and kind.model_fields[keyword].annotation is bool:
            return f"{keyword}=True{rest}"
        if value.isupper() or value.isdigit() or value.startswith('"'):
            return f"{keyword}={value}"
        if value[:1].isdigit() or "=" in value or (value and keyword in _WORDS_AS_VALUES):
            return f'{keyword}="{value}"'
        return f"`{keyword}`{rest}"

    return _FLAG_IN_TEXT.sub(as_keyword, message)


def only(results: list[_Result], function_for_all: str) -> _Result:
    if len(results) > 1:
        raise InputError(f"there are {len(results):,} societies", f"call {function_for_all}")
    return results[0]
