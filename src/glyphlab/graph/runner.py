"""Run a serialized graph over many rows."""

import os
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import onnxruntime

from glyphlab import cores, progress

_SMALL_GRAPH = 2**18  # Bytes. Each fold builds the same graph of features, to run it only briefly.


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    """A single-threaded session. Threads that share it, a batch each, keep their data in cache."""
    return _kept_session(model) if len(model) < _SMALL_GRAPH else _new_session(model)


@lru_cache(16)
def _kept_session(model: bytes) -> onnxruntime.InferenceSession:
    return _new_session(model)


def _new_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # Failures are raised; the log would only repeat them.
    options.enable_mem_pattern = False  # It keeps a plan for every input shape ever seen.
    # A graph may name other files as its weights. No file can be found under this path.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Runner:
    """A graph with one input, run `batch` rows at a time on all threads."""

    def __init__(self, model: bytes, batch: int) -> None:
        self._session = open_session(model)
        self._input = self._session.get_inputs()[0].name
        self._batch = batch

    def run(
        self, rows: np.ndarray, outputs: Sequence[str], title: str = "Predicting"
    ) -> list[np.ndarray]:
        """The named outputs for at least one row."""

        def work(part: slice) -> list[np.ndarray]:
            return self._session.run(outputs, {self._input: np.ascontiguousarray(rows[part])})

        parts = cores.slices(len(rows), self._batch)
        results: list[np.ndarray] = []
        with progress.task(title, len(parts)) as task:
            for part, pieces in zip(parts, cores.thread_map(work, parts), strict=True):
                if not results:
                    results = [np.empty((len(rows), *p.shape[1:]), p.dtype) for p in pieces]
                for result, piece in zip(results, pieces, strict=True):
                    result[part] = piece
                task.advance()
        return results
