"""Finding a named data set's file, or downloading it."""

import hashlib
import io
import os
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically

PAUSES = (0, 1, 4)  # Seconds before each try at a mirror.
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


class _Failure(Exception):
    """Why a download failed, and whether another try might end otherwise."""

    def __init__(self, reason: str, passing: bool = False) -> None:
        super().__init__(reason)
        self.passing = passing


def fetch(folder: str, name: str, checksum: str, mirrors: Sequence[str]) -> Path:
    """The file as it is here already, or from the first of `mirrors` with the right bytes."""
    if found := find(folder, name):
        return found
    places = [root / folder for root in data_folders()]
    target = next(filter(_writable, places), None)
    if target is None:
        raise GlyphlabError(
            f"{name} must be downloaded, but {places[0]} cannot be written. Set GLYPHLAB_DATA to "
            "a folder that can."
        )
    failures: dict[str, _Failure] = {}
    for pause, url in product(PAUSES, (mirror + name for mirror in mirrors)):
        if url not in failures or failures[url].passing:
            time.sleep(pause)
            progress.note(f"Downloading {url} to {target}")
            try:
                write_atomically(target / name, _download(url, checksum))
                return target / name
            except _Failure as failure:
                failures[url] = failure
    reasons = "".join(f"  {url}: {failure}\n" for url, failure in failures.items())
    raise GlyphlabError(
        f"Could not download {name}:\n{reasons}"
        f"Get the file another way, and put it at {target / name}."
    )


def _download(url: str, checksum: str) -> bytes:
    """`checksum` is SHA-256, or names its algorithm, as in "md5:..."."""
    import requests  # Slow to import.

    content = io.BytesIO()
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT) as response:
            if (status := response.status_code) >= 400:
                raise _Failure(f"the server answered {status}", status == 429 or status >= 500)
            size = int(response.headers.get("content-length", 0))
            with progress.task("Downloading", size) as task:
                for chunk in response.iter_content(2**16):
                    task.advance(content.write(chunk))
    except requests.exceptions.SSLError as error:
        raise _Failure(
            "no secure connection, as when its certificate is not trusted. Behind a proxy that "
            "inspects traffic, set REQUESTS_CA_BUNDLE to a file with the proxy's certificate"
        ) from error
    except requests.RequestException as error:
        raise _Failure("no connection, or it stalled or broke off", passing=True) from error
    algorithm, _, expected = checksum.rpartition(":")
    found = hashlib.new(algorithm or "sha256", content.getbuffer(), usedforsecurity=False)
    if found.hexdigest() != expected:
        raise _Failure("its checksum is wrong")
    return content.getvalue()
