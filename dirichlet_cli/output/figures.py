"""What all plots share. Importing this needs matplotlib, and says so."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.files import whole_file

try:
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError:
    raise InputError(
        "plots need matplotlib, which is not installed", 'in your clone of dagg, run: pip install ".[plot]"'
    ) from None

INK, FAINT, WARNING = "#0b5cad", "#8a8f98", "#c2410c"


def format_of(path: Path) -> str:
    extension = path.suffix.lower()
    if extension not in (".png", ".svg"):
        raise InputError(
            f"{printable(path.name)} is not a picture's name", "end it in .png or .svg", place="--plot"
        )
    return extension[1:]


@contextmanager
def figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure that is saved, whole, at the end."""
    kind = format_of(path)
    style = {
        "text.parse_math": False,  # a label's dollar signs stay dollar signs
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "dagg",
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawing = Figure((width, height), layout="constrained")
        yield drawing
        # Drawing is slow. Done in memory, it leaves no draft if the caller's program is killed meanwhile.
        picture = io.BytesIO()
        drawing.savefig(picture, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)
    with whole_file(path, "wb") as stream:
        stream.write(picture.getvalue())


def use_log_scale(axes: Axes, *names: str) -> None:
    """With plain tick labels, since matplotlib's own are math text."""
    for name in names:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1 else f"{value:g}")
        axis.set_minor_formatter("")


def caption(text: str, width: int = 28) -> str:
    return printable(text if len(text) <= width else text[: width - 1] + "…")


def shades(count: int) -> list[Any]:
    """Colours for things that have an order."""
    return [matplotlib.colormaps["viridis"](0.85 * (1 - step / max(count - 1, 1))) for step in range(count)]
