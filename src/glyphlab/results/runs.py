"""What a command produced, and the folder that it is saved in."""

import html
import itertools
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from glyphlab import cores, progress, provenance
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically
from glyphlab.inference import Model
from glyphlab.results.diagnostics import SUSPECTS, add_findings
from glyphlab.results.predictions import Predictions
from glyphlab.validation.answers import Answers
from glyphlab.version import __version__

Folder = str | os.PathLike[str]
RUNS = Path("glyphlab-runs")
_FILES = ("model.onnx", "predictions.csv", "report.html", SUSPECTS, "result.json")
_NUMBERS = re.compile(r"(?<=\[)\n[-+.,\de\snul]+(?=\])")  # No JSON string holds a line break.


@dataclass
class Run:
    """The outcome of a command. Index it as `run["test"]["accuracy"]`; Jupyter shows its report.

    Attributes
    ----------
    result : what `result.json` holds
    summary : the result in words, which is also `str(run)`
    folder : where it was saved, if it was
    data : the images that were learned from or inspected
    other : the images that `inspect` compared them with
    unlabelled : the images that `predictions` answers
    estimator : the fitted scikit-learn estimator behind `model`
    validation, test : how the held-out and the test images were answered
    candidates : the same for each recipe of a comparison
    files : more files to save, by name
    call : the shell command or Python code that repeats the run
    with_report : whether `save` writes report.html
    """

    result: dict[str, Any]
    summary: str = ""
    model: Model | None = None
    predictions: Predictions | None = None
    folder: Path | None = None
    data: Dataset | None = None
    other: Dataset | None = None
    unlabelled: Dataset | None = None
    estimator: Any = None
    validation: Answers | None = None
    test: Answers | None = None
    candidates: dict[str, Answers] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    call: str = ""
    with_report: bool = True
    _files: list[str] = field(default_factory=list)
    _page: str = ""

    def __getitem__(self, key: str) -> Any:
        return self.result[key]

    def __contains__(self, key: str) -> bool:
        return key in self.result

    def __iter__(self) -> Iterator[str]:
        return iter(self.result)

    def __repr__(self) -> str:
        saved = [f"Saved in {self.folder}: {', '.join(self._files)}"] if self.folder else []
        return progress.printable("\n".join([self.summary, *saved]))

    def _repr_html_(self) -> str | None:
        if not self.with_report:
            return None
        # A frame keeps the page's styles and links apart from the notebook's.
        page = self.report().replace("<head>", '<head><base href="about:srcdoc">', 1)
        size = "width:100%;height:44rem;border:0"
        return (
            f'<iframe sandbox title="Report" style="{size}" srcdoc="{html.escape(page)}"></iframe>'
        )

    def report(self) -> str:
        """The report as HTML. Making it adds `training` and `robustness` to a model's result."""
        if not self._page:
            from glyphlab.results.reporting import make_report  # Matplotlib is slow to import.

            self._page = make_report(self)
        return self._page

    def note(self, *texts: str) -> None:
        """Tell the user, and keep it in the result."""
        progress.note(*texts)
        self.result["notes"].extend(texts)

    def to_json(self) -> str:
        """Each list of numbers, such as a row of a confusion matrix, takes one line."""
        text = json.dumps(self.result, indent=2, allow_nan=False)
        return _NUMBERS.sub(lambda numbers: " ".join(numbers[0].split()), text)

    def save(self, folder: Folder | None = None) -> Path:
        """Write into `folder`, which may not hold an earlier run; by default, into a new one."""
        self.folder = folder = new_folder(self["command"]) if folder is None else _claim(folder)
        self.result["folder"] = str(folder)
        self._files = []
        model = None if self["command"] == "evaluate" else self.model  # It is saved already.
        if model is not None:
            model.save(folder / "model.onnx")
            self._files.append("model.onnx")
        if self.predictions is not None:
            self._write(folder / "predictions.csv", self.predictions.to_csv().encode())
        for name, content in self.files.items():
            self._write(folder / name, content)
        try:
            if self.with_report:
                self._write(folder / "report.html", self.report().encode())
        finally:  # Stopping the report must not cost the result.
            self._write(folder / "result.json", f"{self.to_json()}\n".encode())
        return folder

    def _write(self, path: Path, content: bytes) -> None:
        write_atomically(path, content)
        self._files.append(path.name)


@contextmanager
def running(
    command: str, out: Folder | None, jobs: int | None, verbose: bool, report: bool = True
) -> Iterator[Run]:
    """A run for the block to fill in. It is saved at the end if `out` is given."""
    start = time.perf_counter()
    run = Run({"command": command, "version": __version__, "notes": []})
    run.call, run.with_report = provenance.current(), report
    was_there = out is None or Path(out).expanduser().exists()
    folder = None if out is None else _claim(out)  # A bad folder is found before the work is done.
    with progress.shown(verbose):
        try:
            with cores.limit(jobs):
                yield run
        except BaseException:
            if folder and not was_there:
                with suppress(OSError):
                    folder.rmdir()
            raise
        with cores.limit(jobs):
            if run.validation or run.test:
                add_findings(run)
            run.result["seconds"] = round(time.perf_counter() - start, 3)
            if folder and _holds_a_run(folder):
                run.note(f"Another run took {folder} meanwhile, so this one gets a new folder.")
                run.save()
            elif folder:
                run.save(folder)


def new_folder(command: str) -> Path:
    """Make a folder under glyphlab-runs that no other run has."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{command}"
    with _reporting(RUNS):
        RUNS.mkdir(exist_ok=True)
        for number in itertools.count(1):
            folder = RUNS / (stem if number == 1 else f"{stem}-{number}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
    return folder


def _holds_a_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in _FILES)


def _claim(out: Folder) -> Path:
    folder = Path(out).expanduser()
    with _reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise GlyphlabError(f"You may not write in {folder}. Give another folder with --out.")
        if _holds_a_run(folder):
            raise GlyphlabError(
                f"{folder} holds an earlier run, which is never overwritten. Give another folder "
                "with --out, or delete that one."
            )
    return folder


@contextmanager
def _reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GlyphlabError(
            f"Cannot make the folder {folder}: {error.strerror}. Give another with --out."
        ) from error
