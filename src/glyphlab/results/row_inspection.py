"""The run of `inspect` on pictures of rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab.data.rows import RowSet
from glyphlab.formatting import titled
from glyphlab.results.runs import Run
from glyphlab.wording import listed

_RARE = 5  # A symbol that stands fewer times than this is hardly learned, and may be a slip.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowInspection(Run):
    """`faults` say what was left out. `groups` numbers the sets of related pictures."""

    data: RowSet
    other: RowSet | None
    groups: np.ndarray
    faults: list[str]

    @cached_property
    def symbols(self) -> dict[str, int]:
        return dict(sorted(Counter("".join(self.data.texts)).items()))

    @cached_property
    def conflicts(self) -> list[list[int]]:
        """The sets of equal pictures whose texts differ."""
        copies = defaultdict(list)
        for at, digest in enumerate(self.data.hashes.tolist()):
            copies[digest].append(at)
        return [rows for rows in copies.values() if len({self.data.texts[at] for at in rows}) > 1]

    @cached_property
    def findings(self) -> list[str]:
        data, found = self.data, list(self.faults)
        for rows in self.conflicts:
            pairs = (f"{data.files[at]} ({data.texts[at]})" for at in rows)
            found.append(f"Equal pictures have different texts: {listed(pairs)}")
        for symbol in (symbol for symbol, count in self.symbols.items() if count < _RARE):
            files = (
                file for file, text in zip(data.files, data.texts, strict=True) if symbol in text
            )
            found.append(f'The symbol "{symbol}" is rare: {listed(files)}')
        if other := self.other:
            if len(shared := np.flatnonzero(np.isin(other.hashes, data.hashes))):
                files = (other.files[at] for at in shared)
                found.append(f"{len(shared):,} of {other.source} are in both: {listed(files)}")
            if new := sorted(set("".join(other.texts)).difference(self.symbols)):
                found.append(f"Only {other.source} has these symbols: {listed(new, 12)}")
        return found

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
            "findings": self.findings,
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
        yield from self.findings[:20] or ["Nothing amiss was found."]
        if len(self.findings) > 20:
            yield f"And {len(self.findings) - 20:,} more, in result.json."
