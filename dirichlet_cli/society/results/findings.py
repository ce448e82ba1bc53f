"""The listing of `dagg check`."""

from collections.abc import Sequence
from typing import IO, Any

from rich.text import Text

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted, printable
from dirichlet_cli.output import terminal as parts
from dirichlet_cli.society.results.summary import Findings


def show_findings(all_findings: Sequence[Findings], runs: Sequence[Run[Any]], stream: IO[str]) -> None:
    console = parts.console_on(stream)
    for findings in all_findings:
        # Unwrapped and unstyled, since there may be millions and people search them.
        for fault in findings.faults:
            stream.write("\n".join(map(printable, fault.lines())) + "\n\n")
        for place, each in findings.unpinned:
            stream.write(printable(f"{place}: {each.doubt}") + "\n")
        console.print(Text.assemble((findings.file, "bold"), " · ", _verdict(findings)), soft_wrap=True)
    readings = parts.reading_facts(summary for findings in all_findings for summary in findings.sound)
    parts.show_facts(
        console, [*readings, parts.time_fact(runs)] if any(run.stopwatch.seconds for run in runs) else []
    )


def _verdict(findings: Findings) -> Text:
    if findings.faults:
        return Text(counted(len(findings.faults), "fault"), "red")
    if findings.unpinned:
        return Text(f"{counted(len(findings.unpinned), 'type')} not pinned", "yellow")
    societies = f" in {len(findings.sound):,} societies" if len(findings.sound) > 1 else ""
    statuses = ", ".join(sorted({summary.status for summary in findings.sound}))
    types = counted(sum(summary.types for summary in findings.sound), "type")
    return Text.assemble(f"{types}{societies} · ", (f"no faults · {statuses}", "green"))
