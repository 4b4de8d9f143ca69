"""Training a row model, from top to bottom: load, split, fit, estimate, assemble, score."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.data.rows import RowSet
from glyphlab.inference import Model
from glyphlab.model.rows import Calibration, RowModel
from glyphlab.reading.ctc.calibration import fit_calibration, threshold_for
from glyphlab.results.rows import RowRun, ScoredRows
from glyphlab.results.session import Session
from glyphlab.steps.networks.layers import Weights
from glyphlab.steps.networks.row_graph import row_model_file
from glyphlab.training.rows.choice import RowSource
from glyphlab.training.rows.fitting import Effort, Fitter
from glyphlab.training.rows.problems import RowProblem, load_rows
from glyphlab.training.rows.scoring import read_rows, score_test
from glyphlab.training.rows.start import Start, load_start, prepare_start
from glyphlab.training.rows.texts import any_text_of
from glyphlab.validation.schemes import method_name
from glyphlab.validation.splits import Split, folds, holdout
from glyphlab.version import __version__

_HOLDOUT_FROM = 300  # Groups. A fifth of fewer says too little, so all are scored in turn.
_HOLDOUT_SHARE, _HOLDOUT_MOST = 0.2, 2000
_FOLDS = 3
_GOING_ON = 0.35  # The share of the effort that a hold-out's model then spends on all the items.
_UNCALIBRATED_THRESHOLD = 0.9
_AFTER_FITTING, _SECONDS_A_ROW = 2.0, 0.002  # For saving and the report, and for scoring.


@dataclass(frozen=True)
class Settings:
    """What `train` was asked for. `seconds` is its budget."""

    start: Any
    seconds: float | None
    cross_validate: bool
    seed: int
    device: str | None


def train_rows(
    session: Session,
    source: RowSource,
    test: Any,
    groups: Any,
    loading: Mapping[str, Any],
    settings: Settings,
) -> RowRun:
    earlier, note = load_start(settings.start), session.note
    loaded = load_rows(source, test, groups, loading, note)
    problem = loaded.problem
    start = prepare_start(earlier, problem, note)
    build = _Builder(problem, start, earlier, settings)
    fitter = Fitter(
        problem, start, settings.seed, settings.device, lambda w: session.checkpoint(build(w))
    )
    splits, everything = _splits(problem, settings), np.arange(len(problem.strata))

    effort = Effort.usual(min(len(everything), 20_000)) * (1 if earlier else 1.5)
    if settings.seconds is not None:
        scored = 3 * sum(len(held) for _, held in splits) + len(loaded.test or ())
        left = settings.seconds - session.elapsed() - _AFTER_FITTING - _SECONDS_A_ROW * scored
        effort = Effort(math.inf, max(left, 1) * 0.93)
    share = 1 - _GOING_ON if len(splits) == 1 else 1 / (len(splits) + 1.5)
    parts, weights = [], None
    for number, (items, held) in enumerate(splits, 1):
        progress.note(f"Measuring accuracy on {len(held):,} held out ({number} of {len(splits)})")
        weights = fitter.fit(items, effort * share)
        session.checkpoint(model := build(weights))
        parts.append(read_rows(_rows_of(model), *problem.rows(held)))
    validation, calibration, threshold = _calibrated(parts, start, earlier, problem)

    progress.note(f"Training on all {len(everything):,}")
    weights = fitter.fit(
        everything, effort * (1 - share * len(splits)), weights if len(splits) == 1 else None
    )
    model = build(weights, calibration, threshold, validation)
    session.checkpoint(model)
    testing = loaded.test and score_test(_rows_of(model), loaded.test, None)
    return RowRun(
        model=model,
        data=problem.data,
        seed=settings.seed,
        validation=validation,
        test=testing.scored if testing else None,
        testing=testing or None,
    )


def _splits(problem: RowProblem, settings: Settings) -> list[Split]:
    groups, strata = problem.grouping.groups, problem.strata
    if settings.cross_validate or len(np.unique(groups)) < _HOLDOUT_FROM:
        splits = folds(strata, groups, _FOLDS, settings.seed)
    else:
        splits = [
            holdout(strata, groups, min(_HOLDOUT_SHARE, _HOLDOUT_MOST / len(groups)), settings.seed)
        ]
    return [split for split in splits if len(split[0]) and len(split[1])]


def _rows_of(model: Model) -> RowModel:
    assert model.rows is not None
    return model.rows


def _calibrated(
    parts: list[ScoredRows], start: Start, earlier: RowModel | None, problem: RowProblem
) -> tuple[ScoredRows | None, Calibration, float]:
    """The held-out readings as the final model would rate them, beside the start's."""
    if not parts:
        return None, Calibration(), _UNCALIBRATED_THRESHOLD
    joined = ScoredRows.joined(parts)
    calibration = fit_calibration(joined.confidence, joined.right)
    threshold = threshold_for(np.array(list(map(calibration, joined.confidence))))
    before = earlier and read_rows(
        earlier, joined.data, joined.groups, any_text_of(problem.symbols)
    )
    method = method_name(parts)
    method += "" if isinstance(problem.data, RowSet) else ", on composed rows"
    rated = joined.rated(calibration, threshold)
    return (
        replace(rated, method=method, start=before.score if before else None),
        calibration,
        threshold,
    )


@dataclass(frozen=True, eq=False)
class _Builder:
    problem: RowProblem
    start: Start
    earlier: RowModel | None
    settings: Settings

    def __call__(
        self,
        weights: Weights,
        calibration: Calibration | None = None,
        threshold: float = _UNCALIBRATED_THRESHOLD,
        validation: ScoredRows | None = None,
    ) -> Model:
        problem, start, earlier = self.problem, self.start, self.earlier
        origin = (
            self.settings.start if self.settings.start in ("digits", "none") else "another model"
        )
        facts = {
            "recipe": f"rows, from {origin}",
            "looks_closer": bool(earlier and earlier.looks_closer and start.change < 1),
            "seed": self.settings.seed,
            "validation": validation and validation.headline(),
            "data": {
                "images": len(problem.hashes),
                "groups": len(np.unique(problem.grouping.groups)),
                "fingerprint": hashlib.sha256(problem.hashes.tobytes()).hexdigest(),
            },
            "versions": {"glyphlab": __version__},
        }
        # What the start was trained on is no more unseen than the new pictures are.
        hashes = (
            np.concatenate([problem.hashes, earlier.file.hashes]) if earlier else problem.hashes
        )
        rating = calibration or Calibration(), threshold
        return Model(
            row_model_file(start.architecture, weights, start.alphabet, *rating, facts, hashes)
        )
