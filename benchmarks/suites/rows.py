"""Reading real rows with `digits`, and learning from them, beside RapidOCR and kraken.

Each peer needs an environment of its own: $RAPIDOCR_PYTHON and $KRAKEN_BIN name them.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, measure, time_command

# Each set's pattern, and the targets before and after training on it.
SETS = {
    "cheques-b": (r"\d+", "88%", "96%"),
    "water-meters": (r"\d{5}", "80%", "93%"),
    "plates": ("[A-Z0-9]+", "70%", "90%"),
    "multimeters": (None, "96%", "98.5%"),
    "sums": (None, "88%", "92%"),
}
KRAKEN_SECONDS = 600
# RapidOCR's recogniser alone, on files. Each thread count is tried, and the fastest way counts.
_RAPIDOCR = """
import json, sys, time
from concurrent.futures import ThreadPoolExecutor
from rapidocr import RapidOCR
files, best = json.load(sys.stdin), None
for workers, threads in ((1, int(sys.argv[1])), (int(sys.argv[1]), 1)):
    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": threads})
    read = lambda file: (engine(file, use_det=False, use_cls=False).txts or [""])[0]
    read(files[0])
    start = time.perf_counter()
    with ThreadPoolExecutor(workers) as pool:
        texts = list(pool.map(read, files))
    best = min(best or [1e9], [time.perf_counter() - start, texts])
print(json.dumps(best))
"""


def labelled(name, part):
    folder = datasets.folder(name) / part
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        return {folder / row["file"]: row["label"] for row in csv.DictReader(file)}


def trust(readings, texts):
    """The counts of right, of ok and of both, in words."""
    right = np.array([r.text == text for r, text in zip(readings, texts, strict=True)])
    ok = np.array([reading.status == "ok" for reading in readings])
    return f"{right.sum()} right, {ok.sum()} ok, {(right & ok).sum()} both, of {len(right)}"


def digits(name, seed):
    import glyphlab

    truth, model = labelled(name, "test"), glyphlab.load_model("digits")
    read = partial(glyphlab.read, model, pattern=SETS[name][0], labels="none", verbose=False)
    read(list(labelled(name, "train"))[:40])  # Enough for a closer look, which imports OpenCV.
    start = time.perf_counter()
    result = read(datasets.folder(name) / "test")
    seconds = time.perf_counter() - start
    texts = [truth[datasets.folder(name) / "test" / file] for file in result.files]
    accuracy = np.mean(np.array(result.texts) == texts)
    return Result(seconds, accuracy, trust(result.readings, texts))


def rapidocr(name, seed):
    """Marks that the set's labels never hold are dropped from its texts."""
    truth = labelled(name, "test")
    command = [os.environ.get("RAPIDOCR_PYTHON", sys.executable), "-c", _RAPIDOCR]
    given = json.dumps(list(map(str, truth)))
    done = subprocess.run(
        [*command, str(os.cpu_count())], input=given, capture_output=True, text=True, check=True
    )
    seconds, texts = json.loads(done.stdout.splitlines()[-1])
    known = set("".join(labelled(name, "train").values()))
    texts = ["".join(c for c in text if c in known or c.isalnum()) for text in texts]
    return Result(seconds, np.mean(np.array(texts) == list(truth.values())))


def trained(name, count, seed, *options):
    """The whole `train` process, on `count` random rows or on all."""
    import onnxruntime

    import glyphlab

    with tempfile.TemporaryDirectory() as scratch:
        data, out = datasets.folder(name) / "train", Path(scratch, "run")
        if count:
            rows = list(labelled(name, "train").items())
            rows = [rows[at] for at in np.random.default_rng(seed).permutation(len(rows))[:count]]
            data = _with_ground_truth(rows, Path(scratch, "rows"))
        seconds, peak, _ = measure([GLYPHLAB, "train", data, "--out", out, *options])
        truth, estimate = labelled(name, "test"), json.loads((out / "result.json").read_text())
        readings = glyphlab.load_model(out).read(list(truth))
        plain = onnxruntime.InferenceSession(out / "model.onnx")
    raw = (np.asarray(Image.open(file).convert("RGB")) for file in truth)
    texts = [plain.run(["text"], {"picture": picture})[0].tobytes().decode() for picture in raw]
    own = np.array([reading.text for reading in readings])
    note = (
        f"estimate {estimate['validation']['accuracy']:.1%}; {trust(readings, truth.values())}; "
        f"plain ONNX Runtime agrees on {np.mean(own == texts):.1%}; {peak / 1e6:.0f} MB"
    )
    return Result(seconds, np.mean(own == list(truth.values())), note)


def _with_ground_truth(rows, folder):
    folder.mkdir()
    for file, text in rows:
        shutil.copyfile(file, folder / file.name)
        (folder / f"{file.stem}.gt.txt").write_text(text)
    return folder


def kraken(name, seed):
    """Its best model after ten minutes, from nothing, with a network small enough for a CPU."""
    programs = Path(os.environ["KRAKEN_BIN"])
    network = "[1,32,0,1 Cr3,3,32 Mp2,2 Cr3,3,64 Mp2,2 S1(1x0)1,3 Lbx100 Do]"
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            p: _with_ground_truth(labelled(name, p).items(), Path(scratch, p))
            for p in ("train", "test")
        }
        files = {part: sorted(folder.glob("*.jpg")) for part, folder in parts.items()}
        ketos = [programs / "ketos", "--threads", str(os.cpu_count()), "--workers", "0"]
        options = ["-f", "path", "-s", network, "-r", "0.001", "-o", "out"]
        train = [*ketos, "train", *options, *files["train"]]
        start = time.perf_counter()
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                train, cwd=scratch, capture_output=True, timeout=KRAKEN_SECONDS, check=True
            )
        seconds = time.perf_counter() - start  # It may stop early by itself.
        # A checkpoint's name ends with its validation score.
        best = max(Path(scratch, "out").glob("*.ckpt"), key=lambda path: path.stem.split("-")[-1])
        subprocess.run([*ketos, "convert", "-o", "best.safetensors", best], cwd=scratch, check=True)
        test = [*ketos, "test", "-f", "path", "-m", "best.safetensors", *files["test"]]
        report = subprocess.run(
            test, cwd=scratch, capture_output=True, text=True, check=True
        ).stdout
    words = float(re.search(r"([\d.]+)%\s+Word Accuracy", report)[1]) / 100  # A row is one word.
    return Result(seconds, words, f"its checkpoint {best.name}")


def slowest_photo(seed):
    photos = [p for p in datasets.folder("number-photos").iterdir() if p.suffix != ".csv"]
    return Result(max(time_command(GLYPHLAB, "read", "digits", photo) for photo in photos))


ROWS = [
    *(
        Row(
            f"rows-{name}",
            partial(digits, name),
            {"RapidOCR": partial(rapidocr, name)},
            f"{target}, at 8x",
        )
        for name, (_, target, _) in SETS.items()
    ),
    Row("rows-slowest-photo", slowest_photo, target="0.5 s, as a whole process"),
    *(
        Row(f"learn-{name}", partial(trained, name, None), target=f"{target} in 90 s")
        for name, (*_, target) in SETS.items()
    ),
    Row("learn-100-cheques", partial(trained, "cheques-b", 100), target="93% in 30 s"),
    Row(
        "learn-beside-kraken",
        lambda seed: trained("cheques-b", None, seed, "--budget", "55s"),
        {"kraken": partial(kraken, "cheques-b")},
        "its accuracy, in a tenth of the time",
        by_default=False,
    ),
]
