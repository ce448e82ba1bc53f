"""The principal's two samples: one pair for all, or a pair for each question, each round, or both."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes, by_label, cleaned, label_in
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.read.records import DRAWS
from dirichlet_cli.tables.csv_text import loose_cells
from dirichlet_cli.tables.finding import find_table, is_frame, source_of_frame
from dirichlet_cli.tables.options import TableOptions
from dirichlet_cli.tables.request import Request, Taken
from dirichlet_cli.tables.source import FilePath, Source, name_of, open_source

_LABELS = Topic._fields
_SAMPLES = DRAWS._replace(optional=_LABELS)


class Samples(NamedTuple):
    pairs: Mapping[Topic, Sequence[str]]
    goes_by: Collection[str]
    """Which of the question and the round choose a pair. The other is None in every key."""

    def drawn(self, asked: Topic, outcomes: Outcomes) -> tuple[int, int]:
        pair = self.pairs.get(self._key(asked))
        if pair is None:
            remedy = f"add a row for its {' and '.join(self.goes_by)}"
            for kind, label in zip(_LABELS, asked, strict=True):
                if label is None and kind in self.goes_by:
                    remedy = f"the samples go by {kind}, so give the reports a {kind} too"
            raise InputError("there are no samples for it", remedy, place="--samples")
        try:
            return outcomes.index(pair[0]), outcomes.index(pair[1])
        except InputError as error:
            raise error.at("--samples") from None

    def require_rounds(self, asked: Collection[Topic]) -> None:
        """Rounds may well have draws of their own, so one pair is never taken to serve several."""
        rounds = Counter(question for question, _ in set(asked))
        if "round" not in self.goes_by and max(rounds.values(), default=0) > 1:
            raise InputError(
                "the reports have several rounds, but the samples have none",
                "give a file with the columns round, x1 and x2, and question if there are several",
                place="--samples",
            )

    def spare(self, asked: Collection[Topic]) -> list[str]:
        """The pairs that none of these takes, in words."""
        taken = set(map(self._key, asked))
        return [in_words(key) for key in self.pairs if key not in taken]

    def _key(self, asked: Topic) -> Topic:
        return Topic(**{kind: getattr(asked, kind) for kind in self.goes_by})


def in_words(asked: Topic) -> str:
    labels = zip(_LABELS, asked, strict=True)
    return " in ".join(f"{kind} {quoted(label)}" for kind, label in labels if label is not None)


def read_samples(given: Any, options: TableOptions) -> Samples:
    if is_frame(given):
        given = source_of_frame("the samples", given)
    if isinstance(given, Mapping) or isinstance(given := by_label(given), Mapping):
        return _of_mapping(given)
    if isinstance(given, os.PathLike | Source) or (isinstance(given, str) and os.path.exists(given)):  # noqa: PTH110
        try:
            return _read_table(given, options)
        except InputError as error:
            raise error.at(name_of(given)) from None
    labels = [cell.strip() for cell in loose_cells(given, ",")] if isinstance(given, str) else given
    return Samples({Topic(): _pair(labels)}, ())


def _of_mapping(given: Mapping[Any, Any]) -> Samples:
    """Each key is a question, or a question and a round."""
    pairs: dict[Topic, list[str]] = {}
    for key, pair in given.items():
        labels = key if isinstance(key, tuple) and len(key) == len(_LABELS) else (key, None)
        asked = Topic(*(None if label is None else cleaned(str(label)) for label in labels))
        if asked in pairs:
            raise _repeat_fault(asked).at("--samples")
        pairs[asked] = _pair(pair)
    goes_by = [kind for at, kind in enumerate(_LABELS) if any(key[at] for key in pairs)]
    return Samples(pairs, goes_by or _LABELS[:1])


def _pair(labels: Any) -> list[str]:
    if len(labels) != 2:
        remedy = "give two outcomes, as in rain,sun, or a file with the columns question, x1 and x2"
        raise InputError(
            f"{quoted(','.join(map(str, labels)))} is not two samples, nor a file", remedy, place="--samples"
        )
    return list(map(str, labels))


def _read_table(path: FilePath | Source, options: TableOptions) -> Samples:
    pairs: dict[Topic, list[str]] = {}
    with open_source(path, options.encoding) as source:
        text, _ = find_table(source, Request([_SAMPLES], options, main=Taken.all_but(DRAWS, options)))
        columns = _SAMPLES.resolve(text.names, ()).fields
        goes_by = [kind for kind in _LABELS if kind in columns]
        if not goes_by:
            raise InputError(
                "nothing says which reports the samples are for", "add a column question, round or both"
            )
        for row in text.all_rows():
            fault, cells = text.fault_in(row), row.cells + [""] * text.width
            labels = {field: label_in(cells[column]) or "" for field, column in columns.items()}
            asked, pair = Topic(*map(labels.get, _LABELS)), [labels["x1"], labels["x2"]]
            if not fault and not row.commented:
                if not all(labels.values()):
                    fault = InputError(
                        "a cell is blank", f"give the {', the '.join(goes_by)} and both samples"
                    )
                elif pairs.setdefault(asked, pair) is not pair:
                    fault = _repeat_fault(asked)
            if fault:
                raise fault.at(text.source.places.of(row.line))
    return Samples(pairs, goes_by)


def _repeat_fault(asked: Topic) -> InputError:
    return InputError(
        f"{in_words(asked)} has samples already", "keep one pair, or tell them apart by question and round"
    )
