"""From bytes with any channels to grey or RGB images."""

import numpy as np

from glyphlab.data.colours import ColourChoice, choose_colour
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset
from glyphlab.imaging.hues import with_channels


def from_stack(stack: np.ndarray, source: str, context: LoadContext, flat: bool) -> Dataset:
    """The images in (n, h, w) bytes with any channels last. `flat` says that they were rows."""
    if stack.ndim == 3:
        return Dataset(as_images(stack, context.channels or 1), source=source)
    notes = []
    if flat and (context.options.planar or _seems_planar(stack)):
        stack = _from_planes(stack)
        notes.append("each row holds its red, then its green, then its blue")
    if context.channels:
        choice = ColourChoice(context.channels)
    else:
        choice = choose_colour(len(stack), lambda at: as_images(stack[at : at + 1], 3)[0])
    if choice.channels == 1 and not choice.note:
        notes.append("colours were turned to grey")
    data = Dataset(as_images(stack, choice.channels), source=source)
    return choice.recorded_in(data.noting(*notes))


def as_images(stack: np.ndarray, channels: int) -> np.ndarray:
    """(n, h, w), or (n, h, w, 3) for three `channels`, from bytes with any channels last."""
    if stack.shape[3:] == (4,):
        from PIL import Image

        from glyphlab.imaging.decode import open_picture

        return np.array([open_picture(Image.fromarray(one), channels=channels) for one in stack])
    stack = stack[..., 0] if stack.shape[3:] == (1,) else stack
    return np.ascontiguousarray(with_channels(stack, channels))


def _from_planes(stack: np.ndarray) -> np.ndarray:
    n, h, w, channels = stack.shape
    return np.moveaxis(stack.reshape(n, channels, h, w), 1, 3)


def _seems_planar(stack: np.ndarray) -> bool:
    """Whether the images are far smoother if each row is taken for three planes, as CIFAR's are.

    Hues count too: without them, a fine pattern in grey is smoother when it is read wrongly.
    """

    def roughness(images: np.ndarray) -> int:
        both = images, np.diff(images, axis=3)
        return sum(int(abs(np.diff(x, axis=axis)).sum()) for x in both for axis in (1, 2))

    some = stack[:: 1 + stack.size // 2**20].astype(np.int16)
    return roughness(_from_planes(some)) < 0.75 * roughness(some)
