"""Show or clear the cache of fold jobs."""

from typing import Annotated, Any

from glyphlab.options import Option
from glyphlab.training import cache


def cache_info(*, clear: Annotated[bool, Option("Remove them all.")] = False) -> dict[str, Any]:
    """Show or clear the finished jobs that let a run resume."""
    if clear:
        cache.trim(0)
    sizes = [size for _, size, _ in cache.entries()]
    folder, most = str(cache.cache_folder()), cache.MOST_BYTES
    return {"folder": folder, "jobs": len(sizes), "bytes": sum(sizes), "most_bytes": most}
