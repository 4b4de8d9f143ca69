"""Random changes to a whole batch of images at once."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from glyphlab.steps.oversampling import OFF_CENTRE, TILT, ZOOM

# The largest change of each kind at strength 1. Distances are in halves of the image's side.
_ROTATION = 0.26  # Radians.
_SCALE = 0.12  # This and the next as logarithms.
_ASPECT = 0.08
_SHEAR = 0.15
_SHIFT = 0.15
_ELASTIC = 0.02  # A standard deviation.
_STROKE = 0.25  # Pixels on each side of a stroke.
_BRIGHTNESS = 0.3
_KNOTS = 5  # The elastic field blends this many random moves along each side.
_CROP = 0.13
_REFRAMED = 0.85  # The share of photos, at strength 1.


class Augmenter:
    """For rows of pixels, scaled so that the background is 0 and a typical peak is 1 or -1."""

    def __init__(self, shape: tuple[int, ...], plain: bool, generator: torch.Generator) -> None:
        self._shape, self._plain, self._generator = shape[:2], plain, generator
        down, across = (torch.linspace(-1, 1, side) for side in self._shape)
        y, x = torch.meshgrid(down, across, indexing="ij")
        bumps = torch.einsum("ay,bx->abyx", _bumps(down), _bumps(across)).flatten(0, 1)
        # Every warp is a sum of these, so one matrix product lays out a batch's sampling grids.
        fields = torch.cat([torch.stack([x, y, torch.ones_like(x)]), bumps])
        self._fields = fields.flatten(1).to(generator.device)

    def __call__(self, rows: Tensor, strength: float) -> Tensor:
        images = self._warp(rows.view(len(rows), *self._shape, -1).permute(0, 3, 1, 2), strength)
        stroke, gain, lift = self._draw(strength, 3, len(rows), 1, 1, 1)
        if self._plain:
            images = restroke(images, stroke * _STROKE)
        else:
            images += lift * _BRIGHTNESS
        return images.mul_((gain * _BRIGHTNESS).exp()).permute(0, 2, 3, 1).flatten(1)

    def mirror(self, rows: Tensor, allowed: Tensor) -> Tensor:
        """Swap left and right in half of the images for which that is `allowed`."""
        images = rows.view(len(rows), *self._shape, -1)
        chosen = allowed & (self._draw(1, len(rows)) > 0)
        return torch.where(chosen[:, None, None, None], images.flip(2), images).flatten(1)

    def _draw(self, limit: float, *shape: int) -> Tensor:
        return self._fields.new_empty(shape).uniform_(-limit, limit, generator=self._generator)

    def _field_weights(self, n: int, strength: float) -> Tensor:
        """(n, 2, fields), for x and for y."""
        height, width = self._shape
        turn, scale, aspect, shear, right, down = self._draw(strength, 6, n)
        # On a long strip, the same angle would swing the ends out of the frame.
        slant = min(height / width, width / height)
        turn, shear = turn * (_ROTATION * slant), shear * (_SHEAR * slant)
        cos, sin = turn.cos(), turn.sin()
        wide = (scale * _SCALE + aspect * _ASPECT).exp()
        tall = (scale * _SCALE - aspect * _ASPECT).exp()
        to_x = [wide * cos, wide * (shear * cos - sin) * (height / width), right * _SHIFT]
        to_y = [tall * sin * (width / height), tall * (shear * sin + cos), down * _SHIFT]
        affine = torch.stack(to_x + to_y, dim=1).view(n, 2, 3)
        elastic = self._draw(strength * _ELASTIC * 3**0.5, n, 2, _KNOTS**2)
        return torch.cat([affine, elastic], dim=2)

    def _warp(self, images: Tensor, strength: float) -> Tensor:
        n, (height, width) = len(images), self._shape
        weights = self._field_weights(n, strength)
        grid = weights @ self._fields[: weights.shape[2]]
        if not self._plain:  # A photograph's edge goes on; a plain background is the padding, 0.
            grid.clamp_(-1, 1)
        grid = grid.view(n, 2, height, width).permute(0, 2, 3, 1)
        return functional.grid_sample(images, grid, align_corners=True)


class PhotoAugmenter(Augmenter):
    """Photos are cropped at whole pixels, which keeps them as sharp as new ones will be.

    A share of them that rises with the strength is also turned, zoomed and moved off centre.
    """

    def __init__(self, shape: tuple[int, ...], plain: bool, generator: torch.Generator) -> None:
        super().__init__(shape, False, generator)

    def _field_weights(self, n: int, strength: float) -> Tensor:
        height, width = self._shape
        chosen = self._draw(0.5, n) + 0.5 < _REFRAMED * min(strength, 1) ** 2
        amount = chosen * max(strength, 1.0)
        turn, zoom, right, down = self._draw(1, 4, n)
        low, high = map(math.log, ZOOM)
        span = (amount * (zoom * (low - high) - low - high) / 2).exp()
        turn = turn * amount * math.radians(TILT) * min(height / width, width / height)
        cos, sin = turn.cos() * span, turn.sin() * span
        reach = torch.where(chosen, 2 * OFF_CENTRE * amount * span, _CROP)
        right, down = (
            (move * reach * (side - 1) / 2).round() * 2 / (side - 1)
            for move, side in ((right, width), (down, height))
        )
        affine = [cos, -sin * (height / width), right, sin * (width / height), cos, down]
        return torch.stack(affine, dim=1).view(n, 2, 3)


def restroke(images: Tensor, amounts: Tensor) -> Tensor:
    """Spread each (1, h, w) image's light parts by up to a pixel; if negative, its dark parts."""
    signed = images * amounts.sign()
    spread = signed.clone()
    for axis in (2, 3):
        length = images.shape[axis] - 1
        for start in (0, 1):
            spread.narrow(axis, start, length).clamp_(min=signed.narrow(axis, 1 - start, length))
    return images.addcmul(spread.sub_(signed), amounts.clamp(-1, 1))


def _bumps(positions: Tensor) -> Tensor:
    """(knots, side) smooth weights, which give a blend of equal variance everywhere."""
    distances = positions - torch.linspace(-1, 1, _KNOTS)[:, None]
    return functional.normalize(torch.exp(-0.5 * (distances / 0.3) ** 2), dim=0)
