"""What a command produced. Each task has a subclass of `Run` that holds its typed results."""

import html
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from glyphlab.files import write_atomically
from glyphlab.progress import printable
from glyphlab.results.findings import Finding, to_csv
from glyphlab.results.folders import FINDINGS, claimed, new_folder
from glyphlab.version import __version__

_NUMBERS = re.compile(r"(?<=\[)\n[-+.,\de\snul]+(?=\])")  # No JSON string holds a line break.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run:
    """The outcome of a command. Index it as `run["test"]["accuracy"]`; Jupyter shows its report.

    Attributes
    ----------
    result : what `result.json` holds
    summary : the result in words, which is also `str(run)`
    findings : what is amiss, each with all the images that it is about
    folder : where it was saved, if it was
    data : the images that were learned from or inspected
    other : the images that `inspect` compared them with
    unlabelled : the images that `predictions` answers
    estimator : the fitted scikit-learn estimator behind `model`
    fitted : the same as a plain step or chain, for which scikit-learn is not imported
    validation, test : how the held-out and the test images were answered
    candidates : the same for each recipe of a comparison
    files : more files to save, by name
    call : the shell command or Python code that repeats the run
    with_report : whether `save` writes report.html, which `draw` makes
    """

    data: Any = None
    other: Any = None
    unlabelled: Any = None
    model: Any = None
    fitted: Any = None
    predictions: Any = None
    validation: Any = None
    test: Any = None
    candidates: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None

    # `Session.finish` sets these.
    command: str = ""
    call: str = ""
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    with_report: bool = False
    draw: Callable[[Any], str] = str
    _saved: list[Path] = field(default_factory=list, init=False)

    def figures(self) -> dict[str, Any]:
        """The task's part of `result`, as JSON values."""
        raise NotImplementedError

    def describe(self) -> Iterator[str]:
        """The lines of `summary`, before the findings."""
        raise NotImplementedError

    def find(self) -> Iterator[Finding]:
        """The findings, the most pressing first."""
        raise NotImplementedError

    @cached_property
    def findings(self) -> list[Finding]:
        return list(self.find())

    @cached_property
    def estimator(self) -> Any:
        from glyphlab.steps.scikit import as_estimator

        return as_estimator(self.fitted)

    @cached_property
    def files(self) -> dict[str, bytes]:
        return {}

    @cached_property
    def result(self) -> dict[str, Any]:
        head = {"command": self.command, "version": __version__, "notes": list(self.notes)}
        seed = {} if self.seed is None else {"seed": self.seed}
        findings = [finding.to_dict() for finding in self.findings]
        return head | seed | self.figures() | {"findings": findings, "seconds": self.seconds}

    @property
    def summary(self) -> str:
        findings = (line for finding in self.findings for line in finding.describe())
        return "\n".join([*self.describe(), *findings])

    @property
    def folder(self) -> Path | None:
        return self._saved[0].parent if self._saved else None

    def __getitem__(self, key: str) -> Any:
        return self.result[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.result)

    def __repr__(self) -> str:
        saved = f"\nSaved in {self.folder}: {', '.join(path.name for path in self._saved)}"
        return printable(self.summary + saved * bool(self._saved))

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
        """The report as HTML."""
        return self._page

    @cached_property
    def _page(self) -> str:
        return self.draw(self)

    def to_json(self) -> str:
        return _json(self.result)

    def save(self, folder: str | os.PathLike[str] | None = None) -> Path:
        """Write into `folder`, which may not hold an earlier run; by default, into a new one."""
        place = new_folder(self.command) if folder is None else nullcontext(folder)
        with place as out, claimed(out) as own:
            self.write(own)
        return own

    def write(self, folder: Path) -> None:
        """The same for a folder that the caller has claimed."""
        self._saved.clear()
        self.result["folder"] = str(folder)
        if self.model is not None and self.command != "evaluate":  # That one is saved already.
            self.model.save(folder / "model.onnx")
            self._saved.append(folder / "model.onnx")
            # Some runtimes, such as onnxruntime-web, do not show a file's metadata.
            self._write(folder / "model.json", f"{_json(self.model.manifest)}\n".encode())
        if self.predictions is not None:
            self._write(folder / "predictions.csv", self.predictions.to_csv().encode())
        for name, content in self.files.items():
            self._write(folder / name, content)
        if any(finding.sets for finding in self.findings):
            self._write(folder / FINDINGS, to_csv(self.findings).encode(errors="backslashreplace"))
        try:
            if self.with_report:
                self._write(folder / "report.html", self.report().encode())
        finally:  # Stopping the report must not cost the result.
            self._write(folder / "result.json", f"{self.to_json()}\n".encode())

    def _write(self, path: Path, content: bytes) -> None:
        write_atomically(path, content)
        self._saved.append(path)


def _json(values: dict[str, Any]) -> str:
    """Each list of numbers, such as a row of a confusion matrix, takes one line."""
    text = json.dumps(values, indent=2, allow_nan=False)
    return _NUMBERS.sub(lambda numbers: " ".join(numbers[0].split()), text)
