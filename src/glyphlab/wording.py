"""Small pieces of messages, and the order in which people list names."""

import re
from collections.abc import Iterable, Sequence

_NUMBER = re.compile(r"0*([0-9]+)")


def shown_size(size: Sequence[int]) -> str:
    return "x".join(map(str, size))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(cell: object) -> str:
    text = str(cell)
    return f'"{text[:40]}..."' if len(text) > 40 else f'"{text}"'


def listed(names: Iterable[object], most: int = 4) -> str:
    """The first few, and how many more there are."""
    texts = [str(name)[:120] for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def natural(text: str) -> str:
    """A sorting key that puts 2 before 10: each number is led by its length."""
    return _NUMBER.sub(lambda found: f"\1{chr(min(len(found[1]), 999))}{found[1]}", text)
