"""Run glyphlab and its peers in turn, and print time, peak memory, accuracy and the ratio."""

import argparse
import compileall
import fnmatch
import importlib
import json
import os
import pkgutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict

import glyphlab
from benchmarks import suites
from benchmarks.harness import measure

OURS = "glyphlab"


def all_rows():
    modules = (f"{suites.__name__}.{m.name}" for m in pkgutil.iter_modules(suites.__path__))
    return {row.name: row for name in modules for row in importlib.import_module(name).ROWS}


def run_here(row, side, seed):
    with tempfile.TemporaryDirectory() as cache:  # A cached fold would flatter the time.
        os.environ["GLYPHLAB_CACHE"] = cache
        print(json.dumps(asdict((row.ours if side == OURS else row.peers[side])(seed))))


def run_apart(row, side, seed):
    command = [sys.executable, "-m", "benchmarks", row.name, "--side", side, "--seed", str(seed)]
    try:
        _, peak, printed = measure(command)
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"{row.name}, {side} failed:\n{error.stderr}") from None
    return json.loads(printed) | {"peak": peak}


def report(row, with_peers):
    print(f"{row.name}" + (f"  (target: {row.target})" if row.target else ""), flush=True)
    seconds = {}
    for side in (OURS, *(row.peers if with_peers else ())):
        runs = [run_apart(row, side, seed) for seed in range(row.runs)]
        seconds[side] = statistics.mean(run["seconds"] for run in runs)
        line = f"  {side:<24}{seconds[side]:9.3f} s{max(run['peak'] for run in runs) / 1e9:7.2f} GB"
        if runs[0]["accuracy"] is not None:
            line += f"{statistics.mean(run['accuracy'] for run in runs):9.2%}"
        notes = "; ".join(dict.fromkeys(run["note"] for run in runs))
        print(f"{line}  {notes}".rstrip(), flush=True)
    ours = seconds.pop(OURS)
    if seconds:
        print(f"  fastest peer / glyphlab: {min(seconds.values()) / ours:.2f}x", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help="names or patterns, as 'quick-*'")
    parser.add_argument("--list", action="store_true", help="list the rows and their targets")
    parser.add_argument("--no-peers", action="store_true", help="time glyphlab alone")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    rows = all_rows()
    if args.side:
        run_here(rows[args.rows[0]], args.side, args.seed)
        return
    chosen = [
        row
        for name, row in rows.items()
        if name in args.rows
        or ((row.by_default or args.list) and any(fnmatch.fnmatch(name, p) for p in args.rows))
    ]
    if not chosen:
        parser.error("no row has such a name; --list shows them")
    compileall.compile_dir(glyphlab.__path__[0], quiet=1)  # As installing did for the peers.
    for row in chosen:
        if args.list:
            print(f"{row.name:<34}{row.target}")
        else:
            report(row, not args.no_peers)


main()
