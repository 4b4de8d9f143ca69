"""Finding a named data set's file, or downloading it."""

import os
from collections.abc import Sequence
from pathlib import Path

from glyphlab import progress
from glyphlab.errors import GlyphlabError

TIMEOUT = 30.0  # Seconds of silence after which a server counts as stalled.


def data_folders() -> list[Path]:
    """Where named sets are kept: $GLYPHLAB_DATA if it is set, then the user's cache."""
    from platformdirs import user_cache_path

    chosen = os.environ.get("GLYPHLAB_DATA")
    cache = user_cache_path("glyphlab", appauthor=False)
    return [Path(chosen).expanduser(), cache] if chosen else [cache]


def find(folder: str, name: str) -> Path | None:
    """The file, packed or not, if it is there already. It is used as it is, with no checksum."""
    spellings = (name, name.removesuffix(".gz").removesuffix(".bz2"))
    places = (root / folder / spelling for root in data_folders() for spelling in spellings)
    return next((path for path in places if path.is_file()), None)


def _writable(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK)


class _Meter:
    """What pooch expects of a progress bar."""

    def __init__(self, task: progress.Task) -> None:
        self.total = 0
        self._task, self._bytes, self._percent = task, 0, 0

    def update(self, count: int) -> None:
        self._bytes += count
        percent = min(100, 100 * self._bytes // self.total) if self.total else 0
        self._task.advance(percent - self._percent)
        self._percent = percent

    def reset(self) -> None:
        """pooch calls this, and `close`, once the file is complete."""

    close = reset


def fetch(folder: str, name: str, checksum: str, mirrors: Sequence[str]) -> Path:
    """The file as it is here already, or from the first of `mirrors` with the right bytes."""
    if found := find(folder, name):
        return found
    import pooch

    pooch.get_logger().setLevel("WARNING")
    places = [root / folder for root in data_folders()]
    target = next(filter(_writable, places), places[0])
    failures = []
    for mirror in mirrors:
        progress.note(f"Downloading {mirror}{name} to {target}")
        try:
            with progress.task(name, 100) as task:
                get = pooch.HTTPDownloader(_Meter(task), chunk_size=2**16, timeout=TIMEOUT)
                return Path(pooch.retrieve(mirror + name, checksum, name, target, downloader=get))
        except (OSError, ValueError) as error:
            failures.append(f"  {mirror}{name}: {_reason(error)}")
    raise GlyphlabError(
        f"Could not download {name}:\n" + "\n".join(failures) + "\n"
        f"Get the file another way, and put it at {target / name}."
    )


def _reason(error: Exception) -> str:
    from requests import RequestException

    if not isinstance(error, RequestException):
        return str(error) if isinstance(error, OSError) else "its checksum is wrong"
    if error.response is not None:
        return f"the server answered {error.response.status_code}"
    return "no connection, or it stalled or broke off"
