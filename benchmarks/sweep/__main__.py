"""Time every command and its Python function on data of many shapes, with their peak memory."""

import argparse
import fnmatch
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import measure
from benchmarks.sweep import alphabets, jobs

ALL = (*jobs.CALLS, "serve")
SHAPES = {  # Kind, images, side and classes. All jobs on the last two would take most of an hour.
    ("strokes", 200, 8, 2): ALL,
    ("textures", 200, 28, 10): ALL,
    ("strokes", 200, 64, 100): ALL,
    ("strokes", 10_000, 8, 100): ALL,
    ("textures", 10_000, 8, 2): ALL,
    ("strokes", 10_000, 28, 10): ALL,
    ("strokes", 10_000, 64, 100): ALL,
    ("textures", 600_000, 8, 2): ALL,
    ("strokes", 600_000, 28, 10): ALL,
    ("strokes", 600_000, 64, 10): ("inspect", "train", "predict"),
    ("strokes", 600_000, 28, 100): ("train",),
}
TEST_IMAGES = 2000
MOST_FOR_PEER = 10_000  # Its time grows with the square of the images.
IN_A_ROW, MOST_ROWS = 4, 10_000
JOBS = [sys.executable, "-m", "benchmarks.sweep.jobs"]


def write_data(folder, kind, count, side, classes):
    for seed, (name, n) in enumerate(
        {"train": count, "test": TEST_IMAGES, "unseen": count}.items()
    ):
        images, labels = alphabets.draw(kind, n, side, classes, seed)
        np.savez(folder / name, images=images, labels=labels)
    tiles = images[: IN_A_ROW * MOST_ROWS].reshape(-1, IN_A_ROW, side, side)
    spaced = np.pad(tiles, [(0, 0), (0, 0), (0, 0), (side // 4, side // 4)])
    np.save(folder / "rows", np.concatenate(list(spaced.swapaxes(0, 1)), axis=2))


def run(command, folder):
    """In `folder`, with nothing left of an earlier run."""
    for name in ("out", "cache"):
        shutil.rmtree(folder / name, ignore_errors=True)
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(Path.cwd())]))
    return measure(command, folder, {"GLYPHLAB_CACHE": str(folder / "cache"), "PYTHONPATH": path})


def cell(seconds, peak):
    return f"{seconds:9.2f} s{peak / 1e9:6.2f} GB"


def time_job(job, folder, count, with_function):
    if job == "serve":
        _, peak, printed = run([*JOBS, "http"], folder)
        return cell(float(printed), peak)
    line, note = cell(*run(jobs.command(job), folder)[:2]), ""
    if job == "train":
        (folder / "out" / jobs.MODEL).replace(folder / jobs.MODEL)
        note = f"{json.loads((folder / 'out/result.json').read_text())['test']['accuracy']:9.2%}"
    if with_function:
        _, peak, printed = run([*JOBS, "function", job], folder)
        line += cell(float(printed), peak)
    if job == "train" and count <= MOST_FOR_PEER:
        seconds, _, printed = run([*JOBS, "peer"], folder)
        note += f"; intelex SVC {float(printed):.2%} in {seconds:.2f} s"
    return line + note


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("cells", nargs="*", default=["*"], help="patterns, as '*-200x*/train'")
    parser.add_argument("--data", type=Path, help="keep the data here, to profile on it")
    parser.add_argument("--commands-only", action="store_true")
    args = parser.parse_args()
    plan = {"{}-{}x{}x{}".format(*shape): (names, shape) for shape, names in SHAPES.items()}
    print(f"{'kind-images x side x classes':<36}{'Command':>20}{'Function':>20}")
    for name, (names, shape) in {"none": (jobs.WITHOUT_DATA, None), **plan}.items():
        chosen = [j for j in names if any(fnmatch.fnmatch(f"{name}/{j}", p) for p in args.cells)]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(args.data or scratch, name).absolute()
            folder.mkdir(parents=True, exist_ok=True)
            if chosen and shape and not (folder / "rows.npy").exists():
                write_data(folder, *shape)
            if chosen and shape and "train" not in chosen and not (folder / jobs.MODEL).exists():
                chosen.insert(0, "train")
            for job in chosen:
                try:
                    line = time_job(job, folder, shape and shape[1], not args.commands_only)
                except subprocess.CalledProcessError as error:
                    line = f"  failed: {error.stderr.strip().splitlines()[-1:]}"
                print(f"{f'{name}/{job}':<36}{line}", flush=True)


main()
