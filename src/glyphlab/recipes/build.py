"""From a recipe to its steps."""

import re
from collections import Counter
from typing import Any

from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.recipes.language import Call, Choices, Recipe, parse
from glyphlab.recipes.table import find
from glyphlab.steps.base import Classifier, Step, Transform
from glyphlab.steps.chain import Chain, ClassifierChain
from glyphlab.steps.networks.base import check_device
from glyphlab.steps.rules import Rule, check_seed

# What scikit-learn calls the parameters that have shorter names here.
_FAMILIAR_NAMES = {
    "max_depth": "depth",
    "max_features": "features",
    "min_samples_leaf": "min_leaf",
    "min_samples_split": "min_split",
    "n_components": "components",
    "n_estimators": "trees",
    "n_neighbors": "k",
    "random_state": "seed",
}


def make(recipe: str, *, seed: int | None = None, device: str | None = None) -> Any:
    """The scikit-learn estimator that `recipe` names. It takes (n, d) or (n, h, w) arrays.

    Several steps make a Pipeline whose parameters are named like `svm__C`. `seed` and `device` go
    to every step that has one, unless the recipe sets it.
    """
    from glyphlab.steps.scikit import as_estimator  # Slow to import, and no command needs it.

    return as_estimator(build(recipe, seed=seed, device=device))


def build(recipe: str, *, seed: int | None = None, device: str | None = None) -> Any:
    """`make`, as a plain step or chain."""
    if seed is not None:
        check_seed(seed)
    if device is not None:
        check_device(device)
    shared = {k: v for k, v in {"seed": seed, "device": device}.items() if v is not None}
    return _build(parse(recipe), shared)


def make_classifier(recipe: str, *, seed: int, device: str | None) -> Any:
    """`build`, for a recipe that is to be trained on labels and saved."""
    estimator = build(recipe, seed=seed, device=device)
    if not isinstance(estimator, Classifier | ClassifierChain):
        raise GlyphlabError(f'The recipe must end in a classifier, as in "{recipe} | svm".')
    return estimator


def _build(recipe: Recipe, shared: dict[str, Any]) -> Any:
    steps = [_step(call, shared) for call in recipe.calls]
    _check_order([call.name for call in recipe.calls], steps)
    if len(steps) == 1:
        return steps[0]
    uses: Counter[str] = Counter()
    named = []
    for call, step in zip(recipe.calls, steps, strict=True):
        uses[call.name] += 1
        named.append((call.name + (str(uses[call.name]) if uses[call.name] > 1 else ""), step))
    return ClassifierChain(named) if isinstance(steps[-1], Classifier) else Chain(named)


def named_arguments(call: Call) -> dict[str, Any]:
    """A call's arguments by name. An ensemble's unnamed ones are its `members`."""
    names = list(find(call.name).defaults)
    args = (call.args,) if names[:1] == ["members"] and call.args else call.args
    given = dict(zip(names, args, strict=False))
    problems = [f"It takes at most {len(names)} values."] if len(args) > len(names) else []
    for name, value in call.keywords.items():
        if name not in names:
            hint = did_you_mean(_FAMILIAR_NAMES.get(name, name), names)
            problems.append(f"There is no parameter {name}.{hint}")
        elif name in given:
            problems.append(f"{name} is given twice.")
        given[name] = value
    if problems:
        known = ", ".join(names) or "none"
        raise GlyphlabError(f"In {call}: {' '.join(problems)} Its parameters are: {known}.")
    return given


def _step(call: Call, shared: dict[str, Any]) -> Step:
    entry, given = find(call.name), named_arguments(call)
    if isinstance(given.get("tiebreak"), Recipe):
        given["tiebreak"] = _member_number(given["tiebreak"], given.get("members", ()), call)
    arguments = {name: value for name, value in shared.items() if name in entry.defaults}
    for name, value in given.items():
        arguments[name] = _argument(value, entry.estimator.rules[name], call, shared)
    step = entry.estimator(**arguments)
    if problems := step.problems():
        raise GlyphlabError(f"In {call}: {' '.join(problems)}")
    return step


def _member_number(wanted: Recipe, members: Any, call: Call) -> int:
    """The place of the member spelled as `wanted`, or of the only one that uses that step."""
    texts = [str(member) for member in members] if isinstance(members, tuple) else []
    if str(wanted) in texts:
        return texts.index(str(wanted))
    users = [i for i, text in enumerate(texts) if str(wanted) in re.findall(r"\w+", text)]
    if len(users) != 1:
        raise GlyphlabError(
            f"In {call}: tiebreak={wanted} does not name one member. Repeat the member, or give "
            "its place, counted from 0."
        )
    return users[0]


def _argument(value: Any, rule: Rule, call: Call, shared: dict[str, Any]) -> Any:
    if isinstance(value, Choices):
        raise GlyphlabError(
            f"In {call}: {value} lists values to search, which is for glyphlab tune. Give one "
            "value here; a value of several parts is a tuple, as in (256, 128)."
        )
    if isinstance(value, tuple):
        # With one seed, vote(cnn, cnn) would train the same network twice.
        return tuple(
            _argument(item, rule, call, _reseeded(shared, value[:place].count(item)))
            for place, item in enumerate(value)
        )
    if not isinstance(value, Recipe):
        return value
    # Shells swallow quotes, so kernel=poly means kernel='poly'.
    return _build(value, shared) if rule.takes_recipes else str(value)


def _reseeded(shared: dict[str, Any], repeat: int) -> dict[str, Any]:
    return shared | {"seed": (shared.get("seed", 0) + repeat) % 2**32} if repeat else shared


def _check_order(names: list[str], steps: list[Step]) -> None:
    flattened_by = None
    for place, (name, step) in enumerate(zip(names, steps, strict=True), start=1):
        if isinstance(step, Classifier) and place < len(steps):
            raise GlyphlabError(f"{name} is a classifier, so it must be the last step.")
        if flattened_by and step.needs_images():
            raise GlyphlabError(
                f"{name} takes images, but {flattened_by} before it gives vectors. "
                "Put the image steps first."
            )
        if isinstance(step, Transform) and step.gives == "vectors":
            flattened_by = name
