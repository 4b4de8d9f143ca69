"""How a command declares its options, once for Python and the shell; and those that are shared.

A parameter that is annotated with an `Option` is on the command line too, under its own name. One
without a default or flags is an argument, and a `bool` is a flag.
"""

import functools
import inspect
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ParamSpec, TypedDict, TypeVar, get_args

from glyphlab import provenance
from glyphlab.errors import GlyphlabError, did_you_mean

P = ParamSpec("P")
R = TypeVar("R")
PathName = str | os.PathLike[str]

_FAMILIAR_NAMES = {"random_state": "seed", "n_jobs": "jobs", "cv": "folds"}  # In scikit-learn.


@dataclass(frozen=True, repr=False)
class Option:
    """What a parameter means, and how it is typed.

    Attributes
    ----------
    metavar : what stands for the value in the help. Ending in "...", it may be given many times
    flags : where they are not --NAME
    argument : give it by position, although it has a default
    python : what else the function takes
    """

    help: str
    metavar: str = ""
    flags: tuple[str, ...] = ()
    argument: bool = False
    python: str = ""

    def __repr__(self) -> str:
        return "..."  # In `help(function)`, the docstring has the text.


def declared(function: Callable[..., Any]) -> Iterator[tuple[inspect.Parameter, Option]]:
    """The parameters that have an `Option`, with those of a `**loading: Unpack[...]`."""
    for parameter in inspect.signature(function).parameters.values():
        found = [parameter]
        if parameter.kind == parameter.VAR_KEYWORD:
            (keys,) = get_args(parameter.annotation)
            found = [
                inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None, annotation=hint)
                for name, hint in keys.__annotations__.items()
            ]
        for one in found:
            for option in getattr(one.annotation, "__metadata__", ()):
                yield one.replace(annotation=one.annotation.__origin__), option


def command(function: Callable[P, R]) -> Callable[P, R]:
    """Document a command's options, refuse unknown ones, and remember each call."""
    known = [*inspect.signature(function).parameters]
    if inspect.getfullargspec(function).varkw:
        known[-1:] = Loading.__annotations__

    @functools.wraps(function)
    def checked(*args: P.args, **keywords: P.kwargs) -> R:
        for name in sorted(set(keywords).difference(known)):
            hint = did_you_mean(_FAMILIAR_NAMES.get(name, name), known)
            raise GlyphlabError(f"{function.__name__} has no option {name}.{hint}")
        with provenance.called(function, args, keywords):
            return function(*args, **keywords)

    lines = [f"{p.name} : {o.help} {o.python}".rstrip() for p, o in declared(function)]
    lines.append("verbose : Show notes and progress on stderr.")
    checked.__doc__ = "\n".join([f"{inspect.getdoc(function)}\n\nParameters\n----------", *lines])
    return checked


MODEL = Option("A model.onnx, its folder, or digits.", "MODEL", argument=True, python="Or a Model.")
Data = Annotated[
    Any,
    Option(
        "Files, folders or named sets, to be merged.",
        "DATA...",
        python="Or anything else that `load_data` reads.",
    ),
]
Test = Annotated[Any, Option("Labelled images to score; by default, DATA's test split.", "DATA")]
Predict = Annotated[
    Any,
    Option("Images to label in predictions.csv; by default, an unlabelled test split.", "DATA"),
]
Like = Annotated[
    PathName | None, Option("A sample submission to take the header and ids from.", "FILE")
]
Groups = Annotated[
    Any,
    Option(
        "Related images, such as one writer's: a column, or a file with a value for each image. "
        "With none, even near-duplicates count as unrelated.",
        "NAME|FILE|none",
        python="Or a sequence.",
    ),
]
Rows = Annotated[
    bool | None,
    Option("Whether the labels are texts of rows; by default, where they plainly are."),
]
Pattern = Annotated[
    str | None,
    Option(r"Read only texts of this form, such as '\d{5}'; other signs are passed over.", "REGEX"),
]
Positive = Annotated[int | str | None, Option("Learn this label against all others.", "LABEL")]

Folds = Annotated[int | None, Option("How many folds; by default 5.", "K")]
Repeats = Annotated[int, Option("Split this many times over.", "N")]
Holdout = Annotated[float | None, Option("Hold out a share instead of folds.", "SHARE")]
Sample = Annotated[float | None, Option("Use only this share of each class.", "SHARE")]

Seed = Annotated[int, Option("The same seed gives the same result.", "N")]
Device = Annotated[str | None, Option("Where networks train.", "auto|cpu|cuda|mps")]
Jobs = Annotated[int | None, Option("Threads; by default, all cores.", "N")]
Cluster = Annotated[str | None, Option("A Dask scheduler to run the jobs on.", "ADDRESS")]

Out = Annotated[
    PathName | None,
    Option(
        "Where to save; by default, under glyphlab-runs/.",
        "DIR",
        python="In Python, nothing is saved without it.",
    ),
]
Report = Annotated[bool, Option("Whether to write report.html.")]
Output = Annotated[
    PathName | None, Option("The CSV file to write, instead of stdout.", "FILE", ("--output", "-o"))
]
Force = Annotated[
    bool, Option("Replace that file even if it is an input, or not this command's earlier output.")
]
Names = Annotated[bool, Option("Answer with the classes' display names.")]
Show = Annotated[PathName | None, Option("Save what the model saw in this folder.", "DIR")]


class PixelLoading(TypedDict, total=False):
    """The options of `load_data` that find the pixels."""

    label_column: Annotated[
        str | int | None, Option("The column of labels: its name, first, last or none.", "NAME")
    ]
    size: Annotated[
        Any,
        Option(
            "The shape of a row of pixels, as 28x28 or 32x32x3, or the size to bring images to.",
            "HxW",
        ),
    ]
    pixel_range: Annotated[Any, Option("The values of black and white, such as 0:16.", "LOW:HIGH")]


class LabelLoading(PixelLoading, total=False):
    """Those that also find the labels."""

    labels: Annotated[Any, Option("The labels, if they are in a file of their own.", "FILE")]


class Loading(LabelLoading, total=False):
    """Those that only training data has."""

    colour: Annotated[
        str | bool | None,
        Option(
            "Whether to keep colour; by default, for photos and not for writing.", "auto|yes|no"
        ),
    ]
    class_names: Annotated[
        Any,
        Option(
            "Names to show for the labels: a list such as zero,one,two; a file; or letters.",
            "NAMES",
        ),
    ]
