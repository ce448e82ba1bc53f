"""The columns that say whose answers a row holds, and to what."""

from collections.abc import Iterable, Sequence

from dirichlet_cli.core.wording import folded
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.options import Across, TableOptions

TIME_STAMPS = (
    "timestamp",
    "time stamp",
    "completion time",
    "zeitstempel",
    "horodateur",
    "marca temporal",
    "start time",
    "last modified time",
)
ADDRESSES = (
    "email address",
    "email",
    "e-mail",
    "e-mail address",
    "username",
    "e-mail-adresse",
    "adresse e-mail",
    "dirección de correo electrónico",
)
PEOPLE = ("name", "forecaster", *ADDRESSES, "type", "id")
"""What may stand for the person who filled in a form, the best first."""


def person_field(layout: Layout) -> str:
    return "forecaster" if "forecaster" in layout.fields else "name"


def target_layout(layouts: Sequence[Layout], across: Across | None) -> Layout:
    """The wide layout where the columns are outcomes, and else the long one."""
    if across is Across.OUTCOME:
        return next(layout for layout in layouts if layout.prefix)
    return next(layout for layout in layouts if "outcome" in layout.fields)


class KeyLayout(Layout):
    """A layout whose header needs only one of its `required` names, and a column that is not a field."""

    @classmethod
    def of(cls, layouts: Sequence[Layout], options: TableOptions) -> "KeyLayout":
        layout = target_layout(layouts, options.across)
        person = person_field(layout)
        keys = {
            Across.QUESTION: (person, *PEOPLE, *TIME_STAMPS),
            Across.FORECASTER: ("question", "outcome"),
            Across.OUTCOME: (person, "question", *layout.numbers[1:], *layout.stand_ins),
        }[options.across or Across.QUESTION]
        return cls(*layout._replace(kind=str(options.across), required=keys, optional=layout.fields))

    @property
    def wanted(self) -> str:
        return f"the column {self.required[0]} and a column for each {self.kind}"

    def likeness(self, names: Iterable[str]) -> float:
        named = [name for name in names if name]
        is_key = [self.field_of(name) in self.required or folded(name) in self.required for name in named]
        has_rest = any(
            not key and self.field_of(name) != "question" for name, key in zip(named, is_key, strict=True)
        )
        return 1 if any(is_key) and has_rest else min(len(named), 9) / 10

    @property
    def fields(self) -> tuple[str, ...]:
        return self.optional
