"""The result of `dagg report`, and of `dagg simulate` for a society."""

from collections.abc import Iterator

from dirichlet_cli.output.description import Description, JsonLine, Rows
from dirichlet_cli.society.results.files import SocietyFile, rows_of


class ReportsDescription(Description[SocietyFile]):
    def json(self, result: SocietyFile) -> Iterator[JsonLine]:
        yield result.json()

    def rows(self) -> Rows:
        return rows_of(self.results)
