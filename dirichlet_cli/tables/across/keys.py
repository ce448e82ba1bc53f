"""The columns that say whose answers a row holds, and to what."""

from collections.abc import Iterable, Sequence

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
            Across.QUESTION: (person, *PEOPLE, *map(layout.field_of, TIME_STAMPS)),
            Across.FORECASTER: ("question", "outcome"),
            Across.OUTCOME: (person, "question", *layout.numbers[1:], *layout.stand_ins),
        }[options.across or Across.QUESTION]
        return cls(*layout._replace(kind=str(options.across), required=keys, optional=layout.fields))

    @property
    def wanted(self) -> str:
        return f"the column {self.required[0]} and a column for each {self.kind}"

    def likeness(self, names: Iterable[str]) -> float:
        fields = [self.field_of(name) for name in names if name]
        has_key = not set(self.required).isdisjoint(fields)
        # The columns low and high may turn out to be outcomes, so they count among the rest.
        labels = {"question", *self.required}.difference(self.stand_ins)
        # Failing that, the widest line is the likeliest header.
        return 1 if has_key and not labels.issuperset(fields) else min(len(fields), 9) / 10

    @property
    def fields(self) -> tuple[str, ...]:
        return self.optional
