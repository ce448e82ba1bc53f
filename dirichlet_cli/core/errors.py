"""What can go wrong, in the words that users read."""

from typing import Self


class DaggError(ValueError):
    """A fault with its place, the rule that was broken, and the remedy."""

    def __init__(
        self, problem: str, remedy: str = "", details: tuple[str, ...] = (), place: str = ""
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.remedy = remedy
        self.details = details
        self.place = place

    def at(self, *places: str) -> Self:
        """The same fault, within the given places, outermost first."""
        place = ", ".join(filter(None, (*places, self.place)))
        return type(self)(self.problem, self.remedy, self.details, place)

    def lines(self) -> list[str]:
        headline = f"{self.place}: {self.problem}" if self.place else self.problem
        remedy = [f"fix: {self.remedy}"] if self.remedy else []
        return [headline, *(f"  {line}" for line in (*self.details, *remedy))]

    def __str__(self) -> str:
        return "\n".join(self.lines())


class InputError(DaggError):
    """Bad usage, or input that cannot be read or is not a society."""


class RepeatedNameError(InputError):
    """Two types of one society with the same name."""


class UnreachableError(DaggError):
    """A well-formed report that no counts could have produced."""


class DaggWarning(UserWarning):
    """Something that the command would say on standard error, such as a column that it ignored."""
