"""Searching a space of recipes for the most accurate one."""

import random
from dataclasses import dataclass
from typing import Any

from glyphlab import progress
from glyphlab.errors import GlyphlabError, did_you_mean, require
from glyphlab.recipes.build import make_classifier
from glyphlab.results.selection import Row, Tuning, rank
from glyphlab.training.crossvalidation import CrossValidator
from glyphlab.training.space import Point, Space
from glyphlab.training.workers import workers
from glyphlab.validation.problem import Problem
from glyphlab.validation.schemes import Scheme

FINAL_CHECK = Scheme(holdout=0.2)  # What the search never sees, to measure its winner on.
SEARCHES = ("grid", "random", "tpe")
MOST_TRIALS = 10_000
_DEFAULT_TRIALS = 20
_TPE_BATCH = 4  # Fixed, so that the trials do not depend on the number of workers.


@dataclass(frozen=True)
class Search:
    """What to try: `trials` points of `space`, picked by `method`, then more around the best."""

    space: Space
    method: str
    trials: int
    refine: bool
    seed: int
    device: str | None


def plan_search(
    recipe: str, method: str | None, trials: int | None, refine: bool, seed: int, device: str | None
) -> Search:
    """Check the options, and every value in the recipe, before any data is read."""
    space = Space(recipe)
    method = method or ("grid" if trials is None else "random")
    if method not in SEARCHES:
        hint = did_you_mean(method, SEARCHES)
        raise GlyphlabError(f"The search must be grid, random or tpe, not {method}.{hint}")
    if method == "tpe":
        require("optuna", "tpe", "The tpe search")
    if trials is not None and not 1 <= trials <= MOST_TRIALS:
        raise GlyphlabError(f"The trials must number from 1 to {MOST_TRIALS:,}, not {trials}.")
    if method == "grid" and space.size > (trials or MOST_TRIALS):
        raise GlyphlabError(
            f"This grid has {space.size:,} points, more than {trials or MOST_TRIALS:,} trials. "
            "List fewer values, or use --search random or --search tpe with --trials."
        )
    first = space.point(0)
    for place, axis in enumerate(space.axes):
        for value in (*axis.values[:100], axis.values[-1]):
            make_classifier(space.recipe(_moved(first, place, value)), seed=seed, device=device)
    count = space.size if method == "grid" else min(space.size, trials or _DEFAULT_TRIALS)
    return Search(space, method, count, refine, int(seed), device)


def run_search(plan: Search, problem: Problem, scheme: Scheme, cluster: str | None) -> Tuning:
    """Try the planned recipes on splits of `problem`. Each is shown as it ends."""
    rounds = scheme.rounds(problem, plan.seed)
    method, splits = scheme.describe(rounds), [split for splits in rounds for split in splits]
    progress.note(f"Trying {plan.trials:,} of {plan.space.size:,} recipes by {method}")
    with workers(problem, cluster) as pool:
        validator = CrossValidator(problem, splits, plan.seed, plan.device, pool)
        found = Tuning(plan.method, method, _run_trials(plan, validator))
    if "error" in found.best:
        raise GlyphlabError(f"Every trial failed. {found.best['recipe']}: {found.best['error']}")
    return found


def _run_trials(search: Search, validator: CrossValidator) -> list[Row]:
    log = _Log(search.space, validator)
    if search.method == "tpe":
        _search_by_tpe(search, log)
    else:
        numbers = range(search.trials) if search.method == "grid" else _draw(search)
        log.run([search.space.point(number) for number in numbers])
    if search.refine:
        best = log.points[min(log.rows.values(), key=rank)["recipe"]]
        nearby = []
        for place, axis in enumerate(search.space.axes):
            for choices in axis.around(best[place]):
                points = (_moved(best, place, value) for value in choices)
                nearby += [point for point in points if _is_allowed(search.space.recipe(point))][:1]
        log.run(nearby, second=True)
    return list(log.rows.values())


class _Log:
    def __init__(self, space: Space, validator: CrossValidator) -> None:
        self._space, self._validator = space, validator
        self.rows: dict[str, Row] = {}
        self.points: dict[str, Point] = {}

    def run(self, points: list[Point], second: bool = False) -> None:
        new = {r: point for point in points if (r := self._space.recipe(point)) not in self.rows}
        self.points |= new
        for trial in self._validator.trials(list(new), share=True):
            parameters = self._space.parameters(new[trial.recipe])
            row = {**trial.row(), "parameters": parameters, "pass": 2 if second else 1}
            self.rows[trial.recipe] = row
            progress.note(f"Trial {len(self.rows)}: {trial.recipe}  {trial}")


def _draw(search: Search) -> list[int]:
    """Distinct points in the grid's order, in which neighbours share work."""
    rng, numbers = random.Random(search.seed), set[int]()
    while len(numbers) < search.trials:
        numbers.add(rng.randrange(search.space.size))
    return sorted(numbers)


def _search_by_tpe(search: Search, log: _Log) -> None:
    import optuna

    space = search.space
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=search.seed, n_startup_trials=2 * _TPE_BATCH)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    optuna.logging.set_verbosity(verbosity)
    places = optuna.distributions
    distributions: dict[str, Any] = {
        axis.name: places.IntDistribution(0, len(axis.values) - 1)
        if axis.numeric
        else places.CategoricalDistribution(range(len(axis.values)))
        for axis in space.axes
    }
    spares = (space.point(number) for number in _draw(search))
    while (left := search.trials - len(log.rows)) > 0:
        asked = [study.ask(distributions) for _ in range(min(left, _TPE_BATCH))]
        points = [tuple(a.values[trial.params[a.name]] for a in space.axes) for trial in asked]
        before = len(log.rows)
        log.run(points)
        for trial, point in zip(asked, points, strict=True):
            study.tell(trial, log.rows[space.recipe(point)].get("accuracy", 0))
        while len(log.rows) == before:  # It only repeated itself, as it may in a small space.
            log.run([next(spares)])


def _moved(point: Point, place: int, value: Any) -> Point:
    return (*point[:place], value, *point[place + 1 :])


def _is_allowed(recipe: str) -> bool:
    try:
        make_classifier(recipe, seed=0, device=None)
    except GlyphlabError:
        return False
    return True
