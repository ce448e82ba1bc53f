"""The result of `dagg check`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dirichlet_cli.core.errors import DaggError, RepeatedNameError, UnreachableError
from dirichlet_cli.core.wording import counted
from dirichlet_cli.output.description import (
    Description,
    Facts,
    JsonLine,
    Lines,
    Marked,
    Page,
    Report,
    Rows,
    Title,
)
from dirichlet_cli.output.tabular import Tabular
from dirichlet_cli.society.results.summary import Summary, reading_facts


@dataclass(frozen=True)
class Findings(Tabular):
    """Every fault of one file, and its societies that have none."""

    file: str
    societies: Sequence[Summary]
    faults: Sequence[DaggError]

    @property
    def ok(self) -> bool:
        """Whether every report is well formed, reachable and pinned."""
        return not self.faults and not any(summary.unpinned for summary in self.societies)

    def _rows(self) -> Rows:
        return FindingsDescription.rows_of([self])


class FindingsDescription(Description[Findings]):
    def json(self, result: Findings) -> Iterator[JsonLine]:
        yield {
            "file": result.file,
            "ok": result.ok,
            "societies": [
                each.json_question() | {"types": each.types} | each.json_reading()
                for each in result.societies
            ],
            "faults": list(map(_fields, result.faults)),
            "repeated_names": [
                fault.place for fault in result.faults if isinstance(fault, RepeatedNameError)
            ],
        }

    def rows(self) -> Rows:
        rows: list[dict[str, object]] = []
        for findings in self.results:
            file = {"file": findings.file}
            rows += (
                file | _fields(fault) | {"details": "; ".join(fault.details)} for fault in findings.faults
            )
            rows += (
                file | {"kind": "unpinned", "place": at, "problem": doubt}
                for at, doubt in _unpinned(findings)
            )
        return Rows.of(dict.fromkeys(("file", "kind", "place", "problem", "details", "remedy"), "text"), rows)

    def page(self, width: int) -> Page:
        for findings in self.results:
            if not findings.ok:
                yield Lines(_lines(findings))
            yield Title([findings.file], _verdict(findings))
        if any(run.seconds for run in self.runs):
            yield Facts(
                reading_facts(each for found in self.results for each in found.societies), with_time=True
            )

    def report(self) -> Report:
        """The faults are on the page already."""
        return self.page(width=0)


def _fields(fault: DaggError) -> dict[str, object]:
    return {
        "kind": "unreachable" if isinstance(fault, UnreachableError) else "malformed",
        "place": fault.place,
        "problem": fault.problem,
        "details": fault.details,
        "remedy": fault.remedy,
    }


def _unpinned(findings: Findings) -> list[tuple[str, str]]:
    return [
        (summary.place_of(each), each.doubt) for summary in findings.societies for each in summary.unpinned
    ]


def _lines(findings: Findings) -> Iterator[str]:
    for number, fault in enumerate(findings.faults):
        if number:
            yield ""
        yield from fault.lines()
    yield from (f"{place}: {doubt}" for place, doubt in _unpinned(findings))


def _verdict(findings: Findings) -> list[str | Marked]:
    if findings.faults:
        return [Marked(counted(len(findings.faults), "fault"), "bad")]
    if unpinned := _unpinned(findings):
        return [Marked(f"{counted(len(unpinned), 'type')} not pinned", "doubtful")]
    size = counted(sum(summary.types for summary in findings.societies), "type")
    if len(findings.societies) > 1:
        size += f" in {len(findings.societies):,} societies"
    statuses = ", ".join(sorted({summary.status for summary in findings.societies}))
    return [size, Marked("no faults", "good"), Marked(statuses, "good")]
