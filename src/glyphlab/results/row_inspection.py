"""The run of `inspect` on pictures of rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab.data.analysis.overlap import equal_keys
from glyphlab.data.analysis.survey import repeated
from glyphlab.data.rows import RowSet
from glyphlab.formatting import titled
from glyphlab.results.findings import Case, Cases, Finding, faults, singly
from glyphlab.results.rows import row_case
from glyphlab.results.runs import Run
from glyphlab.wording import counted, listed, quoted

_RARE = 5  # A symbol that stands fewer times than this is hardly learned, and may be a slip.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowInspection(Run):
    """`faults` say what was left out. `groups` numbers the sets of related pictures."""

    data: RowSet
    other: RowSet | None
    groups: np.ndarray
    faults: list[str]
    unlabelled_pictures: list[str]

    @cached_property
    def symbols(self) -> dict[str, int]:
        return dict(sorted(Counter("".join(self.data.texts)).items()))

    def find(self) -> Iterator[Finding]:
        text = f"{counted(len(self.faults), 'fault')}. Every command leaves these pictures out."
        yield from faults("faults", text, self.faults)
        if origins := self.unlabelled_pictures:
            text = f"{counted(len(origins), 'picture')} without a text, and so left out."
            yield Finding("no-label", text, singly(map(Case, origins)))
        data, other = self.data, self.other
        for rows in filter(None, (data, other)):
            yield from _conflicts(rows)
        if rare := [symbol for symbol, count in self.symbols.items() if count < _RARE]:
            text = f"These symbols stand fewer than {_RARE} times: {listed(map(quoted, rare), 12)}."
            yield Finding("rare-symbols", text, _rows_with(rare, data))
        if other is None:
            return
        if twins := equal_keys(other.hashes, data.hashes).tolist():
            text = f"Also in {data.source}, and so no fair test: {counted(len(twins), 'row')}"
            cases = [(row_case(other, at), row_case(data, twin)) for at, twin in twins]
            yield Finding("leaked-images", f"{text} of {other.source}.", cases)
        if new := sorted(set("".join(other.texts)).difference(self.symbols)):
            text = f"Only {other.source} has these symbols: {listed(map(quoted, new), 12)}."
            yield Finding("new-symbols", text, _rows_with(new, other))

    def figures(self) -> dict[str, Any]:
        data, lengths = self.data, [len(text) for text in self.data.texts]
        return {
            "task": "rows",
            "source": data.source,
            "images": len(data),
            "independent_images": len(np.unique(self.groups)),
            "distinct_texts": len(set(data.texts)),
            "empty_texts": lengths.count(0),
            "text_lengths": [min(lengths), max(lengths)],
            "heights": [int(data.sizes[:, 0].min()), int(data.sizes[:, 0].max())],
            "symbols": self.symbols,
        }

    def facts(self) -> dict[str, str]:
        found = self.figures()
        return {
            "Rows": f"{found['images']:,}; {found['independent_images']:,} independent",
            "Texts": f"{found['distinct_texts']:,} different; {found['empty_texts']:,} empty",
            "Symbols a row": "{} to {}".format(*found["text_lengths"]),
            "Pixels high": "{} to {}".format(*found["heights"]),
        }

    def describe(self) -> Iterator[str]:
        yield from (*self.notes, self.data.source)
        yield from (f"  {titled(*fact)}" for fact in self.facts().items())
        counts = (f"{symbol} ({count:,})" for symbol, count in self.symbols.items())
        yield f"  {titled('Symbols', listed(counts, 60))}"
        yield "" if self.findings else "\nNothing amiss was found."


def _conflicts(rows: RowSet) -> Iterator[Finding]:
    sets = [own for own in repeated(rows.hashes) if len({rows.texts[at] for at in own}) > 1]
    if sets:
        text = f"{counted(len(sets), 'set')} of equal pictures with different texts"
        cases = [[row_case(rows, at) for at in own] for own in sets]
        yield Finding("conflicting-labels", f"{text}, in {rows.source}.", cases)


def _rows_with(symbols: list[str], rows: RowSet) -> list[Cases]:
    """For each symbol, the rows that have it."""
    places = defaultdict(list)
    for at, text in enumerate(rows.texts):
        for symbol in set(text):
            places[symbol].append(at)
    return [[row_case(rows, at, f"has {quoted(s)}") for at in places[s]] for s in symbols]
