"""Time every command, its Python function and its request on made-up inputs of many shapes."""

import argparse
import fnmatch
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import measure
from benchmarks.sweep import inputs
from benchmarks.sweep.jobs import JOBS, MODEL

KINDS = {  # What writes the input, and which jobs suit it.
    "none": (lambda folder: 0, "none"),
    **{k: (partial(inputs.arrays, k), "arrays") for k in ("strokes", "textures", "colours")},
    "scans": (inputs.scans, "files"),
    "photos": (inputs.photos, "files"),
    "rows": (inputs.rows, "rows"),
    "tables": (inputs.tables, "tables"),
}
ALL, NO_ROWS = None, ("inspect", "train", "evaluate", "predict", "compare", "tune")
SHAPES = {  # All jobs on the largest would take most of an hour.
    "none": ALL,
    # Images, side and classes.
    "strokes-200x8x2": ALL,
    "textures-200x28x10": ALL,
    "strokes-200x64x100": ALL,
    "strokes-10000x8x100": ALL,
    "textures-10000x8x2": ALL,
    "strokes-10000x28x10": ALL,
    "strokes-10000x64x100": ALL,
    "textures-600000x8x2": ALL,
    "strokes-600000x28x10": ALL,
    "strokes-600000x64x10": ("inspect", "train", "predict"),
    "strokes-600000x28x100": ("train",),
    "colours-200x32x10": NO_ROWS,
    "colours-5000x32x10": NO_ROWS,
    "colours-100000x32x40": ("inspect", "train", "predict"),
    "scans-200x96x10": ALL,
    "scans-5000x96x10": ALL,
    "photos-200x48x10": ALL,
    "photos-200x512x10": ALL,
    "photos-5000x48x10": ALL,
    # Pictures, most digits and height.
    "rows-50x6x48": ALL,
    "rows-50x40x300": ALL,
    "rows-2000x6x48": ALL,
    "rows-20000x6x48": ALL,
    # Pages, rows and columns.
    "tables-1x5x4": ALL,
    "tables-1x60x20": ALL,
    "tables-10x20x6": ALL,
}
TOUR = (  # Each kind of input, small and large, in about four minutes.
    "textures-200x28x10/*",
    "strokes-10000x28x10/predict",
    "colours-200x32x10/predict",
    "colours-5000x32x10/predict",
    "scans-200x96x10/*",
    "scans-5000x96x10/review",
    "photos-200x512x10/predict",
    "rows-50x6x48/*",
    "rows-50x40x300/read",
    "rows-2000x6x48/re*",
    "tables-1x*",
)
MOST_FOR_PEER = 10_000  # Its time grows with the square of the images.
WAYS = ("command", "function", "http")


def run(command, folder):
    """In `folder`, with nothing left of an earlier run."""
    for name in ("out", "cache"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in ("answers.csv", "readings.csv", "t.xlsx"):
        (folder / name).unlink(missing_ok=True)
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(Path.cwd())]))
    return measure(command, folder, {"GLYPHLAB_CACHE": str(folder / "cache"), "PYTHONPATH": path})


def time_job(job, family, folder, items, ways):
    def cell(peak, seconds, cpu_seconds, share=1):
        each = f"{1000 * cpu_seconds / (items * share):8.2f} ms" if items else " " * 11
        return f"{seconds:8.2f} s{each}{peak / 1e9:5.1f} GB"

    def apart(how):
        command = [sys.executable, "-m", "benchmarks.sweep.jobs", how, family, job.name]
        seconds, peak, printed = run(command, folder)
        return seconds, peak, json.loads(printed)

    cells, note = dict.fromkeys(WAYS, " " * len(cell(0, 0, 0))), ""
    if job.name != "review":  # That has no end but what its page asks for.
        before = sum(os.times()[2:4])
        seconds, peak, _ = run(job.command(), folder)
        cells["command"] = cell(peak, seconds, sum(os.times()[2:4]) - before)
    if job.name == "train":
        (folder / "out" / MODEL).replace(folder / MODEL)
        result = json.loads((folder / "out/result.json").read_text())
        note = f"{(result.get('test') or result['validation'])['accuracy']:9.2%}"
    if "function" in ways and job.name != "review":
        _, peak, figures = apart("function")
        cells["function"] = cell(peak, *figures)
    if job.name == "review" or ("http" in ways and job.served):
        _, peak, figures = apart("http" if job.served else "review")
        cells["http"] = cell(peak, *figures)
    if "peer" in ways and (family, job.name) == ("arrays", "train") and items <= MOST_FOR_PEER:
        seconds, _, accuracy = apart("peer")
        note += f"; intelex SVC {accuracy:.2%} in {seconds:.2f} s"
    return "".join(cells.values()) + note


def sweep(name, patterns, folder, ways):
    kind, _, numbers = name.partition("-")
    write, family = KINDS[kind]
    jobs = {job.name: job for job in JOBS[family] if job.name in (SHAPES[name] or [job.name])}
    chosen = [j for j in jobs if any(fnmatch.fnmatch(f"{name}/{j}", p) for p in patterns)]
    if not chosen:
        return
    folder.mkdir(parents=True, exist_ok=True)
    if not (count := folder / "items.txt").exists():
        count.write_text(str(write(folder, *map(int, filter(None, numbers.split("x"))))))
    needed = any(MODEL in jobs[job].arguments for job in chosen)
    if needed and "train" not in chosen and not (folder / MODEL).exists():
        chosen.insert(0, "train")
    for job in chosen:
        try:
            line = time_job(jobs[job], family, folder, int(count.read_text()), ways)
        except subprocess.CalledProcessError as error:
            line = f"  failed: {error.stderr.strip().splitlines()[-1:]}"
        print(f"{f'{name}/{job}':<32}{line}".rstrip(), flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("cells", nargs="*", help="patterns, as '*-200x*/train'; by default all")
    parser.add_argument("--tour", action="store_true", help="a few of each kind, with no peer")
    parser.add_argument("--data", type=Path, help="keep the data here, to profile on it")
    parser.add_argument("--commands-only", action="store_true")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    patterns = [*args.cells, *TOUR * args.tour] or ["*"]
    ways = [] if args.commands_only else [*WAYS]
    ways += [] if args.tour or args.no_peers else ["peer"]
    print("Seconds, CPU time for each image, row or cell, and peak memory")
    print(f"{'':<32}{'Command':>29}{'Function':>29}{'HTTP':>29}")
    for name in SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            sweep(name, patterns, Path(args.data or scratch, name).absolute(), ways)


main()
