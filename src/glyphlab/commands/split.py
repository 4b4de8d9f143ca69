"""Divide labelled images in two, without parting related ones."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from glyphlab import options
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.options import command
from glyphlab.progress import note, shown
from glyphlab.steps.rules import SHARE, check_seed
from glyphlab.training.groups import choose_groups, groups_column
from glyphlab.training.inputs import load, require_labels
from glyphlab.validation.splits import partition
from glyphlab.wording import listed


@command
def split(
    data: options.Data,
    share: float,
    *,
    groups: options.Groups = None,
    seed: options.Seed = 0,
    verbose: bool = True,
    **loading: Unpack[options.Loading],
) -> tuple[Dataset, Dataset]:
    """A random `share` of each class, rounded up, and the rest. Both keep the images' order.

    The share is of the groups, and each stays on one side. A test split is left out.
    """
    if not SHARE.allows(share) or share == 1:
        raise GlyphlabError(
            "The share is a number between 0 and 1, as in split(data, 0.8) or split((X, y), 0.8)."
        )
    check_seed(seed)
    with shown(verbose):
        whole = load(data, note, groups=groups_column(groups), **loading)
        require_labels(whole, "split by class")
        assert whole.labels is not None
        grouping = choose_groups(whole, groups)
        note(*grouping.reasons, *grouping.warnings)
        rest, chosen = partition(whole.labels, grouping.groups, share, seed)
        if not len(rest):
            raise GlyphlabError(
                f"A share of {share} takes all {len(whole):,} images of {whole.source}, since each "
                "class's part is rounded up. Give a smaller share, or more unrelated images."
            )
        if len(lacking := np.setdiff1d(whole.labels, whole.labels[rest])):
            note(f"With too few unrelated images, all in the first part: {listed(lacking, 8)}.")
    whole = replace(whole, notes=())  # They were shown, and describe neither part.
    return whole.take(chosen), whole.take(rest)
