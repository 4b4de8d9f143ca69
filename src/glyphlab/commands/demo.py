"""Both jobs, on the digits that come with the package."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from glyphlab import cores, options, progress
from glyphlab.commands.train import train
from glyphlab.data.dataset import Dataset
from glyphlab.data.load import load_data
from glyphlab.files import exists, user_path, write_atomically
from glyphlab.inference import BUNDLED, load_model
from glyphlab.options import Option, command
from glyphlab.results.runs import Run

SAMPLE = Path(__file__).parent.parent / "bundled" / "mnist-sample.npz"


@command
def demo(
    *,
    samples: Annotated[
        options.PathName | None,
        Option("Write the tutorials' files there too. No file is replaced.", "DIR"),
    ] = None,
    out: options.Out = None,
    report: options.Report = True,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    verbose: bool = True,
) -> Run:
    """Read a photo of numbers and train a classifier, offline."""
    sample = load_data(SAMPLE)
    assert sample.test is not None
    with progress.shown(verbose), cores.limit(jobs):
        _read_a_note(sample.test)
        if samples is not None:
            write_samples(sample, user_path(samples))
        progress.note("\nClassifying symbols, as glyphlab train does:")
    plain: dict[str, Any] = {"notes": (), "origins": ()}  # They would name the installed file.
    data = replace(sample, source="The MNIST sample", test=None, **plain)
    test = replace(sample.test, source="The MNIST sample's test split", **plain)
    return train(
        data, test=test, predict=test, out=out, report=report, seed=seed, jobs=jobs, verbose=verbose
    )


def _read_a_note(digits: Dataset) -> None:
    from glyphlab.synthesis.samples import CREDIT, NOTE, note  # OpenCV is slow to import.

    reading = load_model(BUNDLED["digits"]).read(note(digits))
    read = "   ".join(reading.text.splitlines())
    progress.note(
        f"{CREDIT}\n\nReading numbers in a made-up photo, as glyphlab read digits does:",
        f"  written  {'   '.join(NOTE)}",
        f"  read     {read}   ({reading.status}, {reading.confidence:.1%})",
    )


def write_samples(mnist: Dataset, folder: Path) -> None:
    from glyphlab.synthesis.samples import sample_files

    for name, content in sample_files(mnist):
        if not exists(folder / name):
            write_atomically(folder / name, content)
    progress.note(f"That photo is {folder / 'photo.jpg'}, beside the files for the tutorials.")
