"""The main job, on the digits that come with the package."""

from dataclasses import replace
from pathlib import Path

from glyphlab import options, progress
from glyphlab.commands.train import train
from glyphlab.data.load import load_data
from glyphlab.options import command
from glyphlab.results.runs import Run

SAMPLE = Path(__file__).parent.parent / "bundled" / "mnist-sample.npz"


@command
def demo(
    *,
    out: options.Out = None,
    report: options.Report = True,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    verbose: bool = True,
) -> Run:
    """Run the main job on bundled digits, offline."""
    with progress.shown(verbose):
        progress.note("Digits from MNIST, by Y. LeCun, C. Cortes and C. Burges (CC BY-SA 3.0)")
    sample = load_data(SAMPLE)
    assert sample.test is not None
    data = replace(sample, source="The MNIST sample", notes=(), test=None)
    test = replace(sample.test, source="The MNIST sample's test split", notes=())
    return train(
        data, test=test, predict=test, out=out, report=report, seed=seed, jobs=jobs, verbose=verbose
    )
