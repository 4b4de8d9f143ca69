"""The layers of the row model and of the row detector."""

from glyphlab.model.row_input import HEIGHT
from glyphlab.steps.networks.layers import Architecture, Layer, block

STRIP = 512  # The width at which it is trained, unless a row is wider.
_CONTEXT = 192
_DETECTOR_DILATIONS = (1, 1), (2, 2), (4, 4), (8, 12), (2, 6), (1, 1)


def row_architecture(symbols: int) -> Architecture:
    """Scores for the CTC blank and each symbol, in a frame for every four pixels of width.

    Dilated convolutions along the row do the work of a recurrent layer, in a fraction of its time.
    """
    layers = [
        block(32, (4, 4), (2, 2)),
        block(64, stride=(2, 2)),
        block(64, residual=True),
        block(96, stride=(2, 1)),
        block(96, residual=True),
        block(96, residual=True),
        Layer(_CONTEXT, (HEIGHT // 8, 1), normalized=True, activation="relu"),
        *(block(_CONTEXT, (1, 3), dilation=(1, step), residual=True) for step in (1, 2, 4, 8)),
        Layer(1 + symbols, (1, 1)),
    ]
    return Architecture((HEIGHT, STRIP, 3), layers)


def detector_architecture() -> Architecture:
    """For every four pixels each way: whether they lie in a row's middle, and its height."""
    layers = [
        block(16, (4, 4), (2, 2)),
        block(32, stride=(2, 2)),
        *(block(32, dilation=step, residual=True) for step in _DETECTOR_DILATIONS),
        Layer(2, (1, 1)),
    ]
    return Architecture((4 * HEIGHT, 4 * HEIGHT, 3), layers)
