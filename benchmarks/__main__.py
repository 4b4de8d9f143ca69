"""Run glyphlab and its peers in turn, and print time, peak memory, accuracy and the ratio."""

import argparse
import fnmatch
import importlib
import json
import os
import pkgutil
import resource
import statistics
import subprocess
import sys
from dataclasses import asdict

from benchmarks import suites

OURS = "glyphlab"


def all_rows():
    modules = (f"{suites.__name__}.{m.name}" for m in pkgutil.iter_modules(suites.__path__))
    return {row.name: row for name in modules for row in importlib.import_module(name).ROWS}


def run_here(row, side, seed):
    result = (row.ours if side == OURS else row.peers[side])(seed)
    # A side that times a command does its work in a child.
    usages = (resource.getrusage(who) for who in (resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF))
    peak = max(usage.ru_maxrss for usage in usages) * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({**asdict(result), "peak": peak}))


def run_apart(row, side, seed):
    # These variables hold OpenBLAS to an older kernel, which would slow the peers most.
    env = {
        k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    command = [sys.executable, "-m", "benchmarks", row.name, "--side", side, "--seed", str(seed)]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{row.name}, {side} failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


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
    for row in chosen:
        if args.list:
            print(f"{row.name:<28}{row.target}")
        else:
            report(row, not args.no_peers)


main()
