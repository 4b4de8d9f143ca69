"""Divide labelled images in two, without parting related ones."""

from typing import Any

from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.progress import note
from glyphlab.steps.rules import SEED, SHARE
from glyphlab.validation.splits import partition
from glyphlab.workflows.calls import check_keywords
from glyphlab.workflows.inputs import load, require_labels
from glyphlab.workflows.scoring import choose_groups, groups_column


def split(
    data: Any, share: float, *, groups: Any = None, seed: int = 0, **reading: Any
) -> tuple[Dataset, Dataset]:
    """A random `share` of each class, rounded up, and the rest. Both keep the images' order.

    Parameters
    ----------
    data : anything that `load_data` reads; `reading` holds its options. A test split is left out
    groups : as for `train`. The share is of the groups, and each stays on one side
    """
    check_keywords(split, reading)
    for name, value, rule in (("share", share, SHARE), ("seed", seed, SEED)):
        if not rule.allows(value):
            raise GlyphlabError(f"The {name} must be {rule.text}, not {value!r}.")
    whole = load(data, note, groups=groups_column(groups), **reading)
    require_labels(whole, "split by class")
    assert whole.labels is not None
    rest, chosen = partition(whole.labels, choose_groups(whole, groups, note), share, seed)
    if not len(rest):
        raise GlyphlabError(
            f"A share of {share} takes all {len(whole):,} images of {whole.source}, since each "
            "class's part is rounded up. Give a smaller share, or more unrelated images."
        )
    return whole.take(chosen), whole.take(rest)
