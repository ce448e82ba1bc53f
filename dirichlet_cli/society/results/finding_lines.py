"""What `dagg check` found, as JSON and CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from dirichlet_cli.core.errors import DaggError, RepeatedNameError, UnreachableError
from dirichlet_cli.output.files import csv_label, csv_line
from dirichlet_cli.society.results.aggregate_lines import origin_keys, reading_keys
from dirichlet_cli.society.results.summary import Findings


def _kind(fault: DaggError) -> str:
    return "unreachable" if isinstance(fault, UnreachableError) else "malformed"


def findings_json(findings: Findings) -> dict[str, Any]:
    return {
        "file": findings.file,
        "ok": not findings.faults and not findings.unpinned,
        "societies": [
            origin_keys(each, with_file=False) | {"types": each.types} | reading_keys(each)
            for each in findings.sound
        ],
        "faults": [
            {
                "kind": _kind(fault),
                "place": fault.place,
                "problem": fault.problem,
                "details": fault.details,
                "remedy": fault.remedy,
            }
            for fault in findings.faults
        ],
        "repeated_names": [fault.place for fault in findings.faults if isinstance(fault, RepeatedNameError)],
    }


def findings_csv(all_findings: Sequence[Findings]) -> Iterator[str]:
    yield csv_line(["file", "kind", "place", "problem", "details", "remedy"])
    for findings in all_findings:
        file = findings.file
        for fault in findings.faults:
            yield csv_line(
                map(
                    csv_label,
                    (file, _kind(fault), fault.place, fault.problem, "; ".join(fault.details), fault.remedy),
                )
            )
        for place, each in findings.unpinned:
            yield csv_line(map(csv_label, (file, "unpinned", place, each.doubt, "", "")))
