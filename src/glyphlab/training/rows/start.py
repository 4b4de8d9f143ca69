"""What training starts from: another row model's weights, widened to the new alphabet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from glyphlab.data.rows import RowSet
from glyphlab.errors import GlyphlabError
from glyphlab.inference import load_model
from glyphlab.model.rows import Alphabet, RowModel
from glyphlab.steps.networks.layers import Architecture, Weights
from glyphlab.steps.networks.row_graph import stored_network
from glyphlab.steps.networks.row_network import STRIP, row_architecture
from glyphlab.synthesis.scenes import ALPHABET
from glyphlab.training.inputs import Note
from glyphlab.training.rows.problems import RowProblem, is_right_to_left
from glyphlab.training.rows.scoring import read_rows
from glyphlab.training.rows.texts import any_text_of
from glyphlab.validation.schemes import some_rows

_SAMPLE = 300
_LEFT_OUT = 0.02  # The share of rows in which a sign is seen, though no label has it.
_SAME_SCRIPT = 0.4  # The start's character error rate.
_NEW_BIAS = -4.0
_FEW, _LEAST_CHANGE = 80, 0.3  # So few items of known symbols only adjust the start.


@dataclass(frozen=True, eq=False)
class Start:
    """`weights` is None for random ones. With `rehearses`, made-up rows keep what they knew.

    `change` is the share of the way from these weights to the fitted ones that the result goes.
    """

    architecture: Architecture
    alphabet: Alphabet
    weights: Weights | None = None
    kind: Literal["random", "new symbols", "known symbols"] = "random"
    rehearses: bool = False
    change: float = 1.0


def load_start(source: Any) -> RowModel | None:
    if source == "none":
        return None
    if (model := load_model(source).rows) is None:
        raise GlyphlabError(
            f"{source} is a classifier of single symbols. --from takes a row model, digits or none."
        )
    return model


def prepare_start(model: RowModel | None, problem: RowProblem, note: Note) -> Start:
    own, width = problem.symbols, max(STRIP, -(-problem.widest // 64) * 96)
    fresh = Alphabet(tuple(own), frozenset(own), problem.separator, is_right_to_left(own))
    if model is None:
        return Start(_with_input(row_architecture(len(own)), len(own), width), fresh)
    known = model.alphabet
    plain = not fresh.separator and not fresh.right_to_left
    # Corrections are the rows that the start gets wrong, so its errors there say nothing.
    few = plain and len(problem.strata) < _FEW and set(own) <= set(known.symbols)
    rows, _ = problem.rows(some_rows(len(problem.strata), _SAMPLE))
    familiar = plain and not few and _reads_script(model, rows, own)
    dropped = _left_out(model, rows, own) if familiar else []
    if shown := " ".join(dropped).strip():
        note(f"The pictures show signs that no text has, so these will be passed over: {shown}")
    kept = [s for s in known.symbols if s not in dropped and s != fresh.separator]
    symbols = (*kept, *(symbol for symbol in own if symbol not in kept))
    alphabet = replace(fresh, symbols=symbols, written=(known.written & set(kept)) | fresh.written)

    architecture, (*hidden, (matrix, bias)) = stored_network(model.file)
    columns, new = [0, *map(known.columns.__getitem__, kept)], len(symbols) - len(kept)
    matrix = np.pad(matrix[columns], ((0, new), (0, 0)))
    bias = np.pad(bias[columns], (0, new), constant_values=_NEW_BIAS)
    rehearses = (familiar or few) and set(filter(str.isalnum, ALPHABET)) <= set(symbols)
    architecture = _with_input(architecture, len(symbols), width)
    weights = [*hidden, (matrix, bias)]
    change = max(len(problem.strata) / _FEW, _LEAST_CHANGE) if few else 1.0
    return Start(
        architecture,
        alphabet,
        weights,
        "new symbols" if new else "known symbols",
        rehearses,
        change,
    )


def _reads_script(model: RowModel, rows: RowSet, own: Sequence[str]) -> bool:
    score = read_rows(model, rows, pattern=any_text_of(own)).score
    return score.character_error_rate < _SAME_SCRIPT


def _left_out(model: RowModel, rows: RowSet, own: Sequence[str]) -> list[str]:
    """Labels often leave out what they see as mere punctuation, such as the dots of an amount."""
    known = model.alphabet
    seen = Counter(s for r in read_rows(model, rows).readings for s in set(known.split(r.text)))
    signs = [s for s in known.symbols if s in known.written and not s.isalnum() and s not in own]
    return [s for s in signs if seen[s] > max(_LEFT_OUT * len(rows), 1)]


def _with_input(architecture: Architecture, symbols: int, width: int) -> Architecture:
    (height, _, channels), (*hidden, last) = architecture.shape, architecture.layers
    return Architecture((height, width, channels), [*hidden, replace(last, units=1 + symbols)])
