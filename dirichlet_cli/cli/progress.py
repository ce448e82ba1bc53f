"""A progress bar on standard error, for long runs at a terminal."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

from dirichlet_cli.core.job import Progress

_PATIENCE = 0.5
"""Seconds before the bar appears, so that a short run neither shows nor imports it."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    due = monotonic() + _PATIENCE
    draw: Progress | None = None
    with ExitStack() as stack:

        def show(share: float) -> None:
            nonlocal draw
            if draw is None and monotonic() >= due:
                draw = stack.enter_context(_bar())
            if draw is not None:
                draw(share)

        yield show


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Working", total=1)
        yield lambda share: bar.update(task, completed=share)
