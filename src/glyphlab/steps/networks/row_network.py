"""The layers of the row model and of the row detector."""

from glyphlab.model.row_input import HEIGHT
from glyphlab.steps.networks.layers import Architecture, Layer, block

_CONTEXT = 192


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
    return Architecture((HEIGHT, 4 * HEIGHT, 3), layers)
