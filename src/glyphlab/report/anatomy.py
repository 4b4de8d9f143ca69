"""What can be seen inside a fitted estimator."""

from typing import Any

import numpy as np


def steps_of(estimator: Any) -> list[tuple[str, Any]]:
    """The named steps that an image goes through, looking inside `quick` and `augment`."""
    inner = getattr(estimator, "chain_", None) or getattr(estimator, "estimator_", None)
    if inner is not None:
        view = getattr(estimator, "view_", None)
        return [*(steps_of(view) if view else []), *steps_of(inner)]
    if not hasattr(estimator, "steps"):
        return [(type(estimator).__name__.lower(), estimator)]
    return [*estimator.steps[:-1], *steps_of(estimator.steps[-1][1])]


def stages(estimator: Any, images: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """`images` after each transform, for as long as they remain images."""
    found = []
    for name, step in steps_of(estimator):
        if not _is_image(getattr(step, "shape_out_", ())):
            break
        images = step.transform(images)
        found.append((name, images))
    return found


def kept_pixels(estimator: Any) -> np.ndarray | None:
    """(h, w) bool, if a step drops pixels. One is kept if any of its channels is."""
    for _, step in steps_of(estimator):
        if hasattr(step, "kept_") and _is_image(step.shape_in_):
            return _by_pixel(_unselect(np.ones(len(step.kept_)), step), step.shape_in_) > 0
    return None


def pixel_importance(estimator: Any) -> np.ndarray | None:
    """(h, w) importances of a tree model. None for others, or if its features are not pixels."""
    *transforms, last = (step for _, step in steps_of(estimator))
    values = getattr(last, "feature_importances_", None)
    if values is None:
        return None
    shape = last.shape_in_
    for step in reversed(transforms):
        if len(shape) > 1:
            break
        if hasattr(step, "kept_"):
            values = _unselect(values, step)
        elif step.gives != "same":
            return None
        shape = step.shape_in_
    return _by_pixel(values, shape) if _is_image(shape) else None


def dense_weights(estimator: Any) -> list[np.ndarray] | None:
    """Each layer's (units, inputs) matrix, if the classifier is a network without convolutions."""
    last = steps_of(estimator)[-1][1]
    if not hasattr(last, "architecture_") or any(one.kernel for one in last.architecture_.layers):
        return None
    return [matrix for matrix, _ in last.weights_]


def _is_image(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 or shape[2:] == (3,)


def _by_pixel(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return values.reshape(*shape[:2], -1).sum(axis=2)


def _unselect(values: np.ndarray, step: Any) -> np.ndarray:
    whole = np.zeros(step.n_features_in_, values.dtype)
    whole[step.kept_] = values
    return whole
