"""Write docs/reference.md from the command's help and the table of steps."""

from pathlib import Path

import glyphlab
from glyphlab.cli import COMMANDS, make_app

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"


def commands():
    group = make_app(COMMANDS)
    root = group.context_class(group, info_name="glyphlab", terminal_width=100)
    for name, command in group.commands.items():
        text = command.get_help(command.context_class(command, info_name=name, parent=root))
        yield f"### glyphlab {name}\n\n```text\n{text}\n```"


def steps():
    for name, step in glyphlab.models().items():
        rows = [
            f"| `{key}` | `{p['default']!r}` | {p['meaning']} | "
            f"{', '.join(map(repr, step['search_space'].get(key, [])))} |"
            for key, p in step["parameters"].items()
        ]
        header = [
            "",
            "| Parameter | Default | Meaning | Searched by default |",
            "|---|---|---|---|",
        ]
        summary = step["summary"].replace("|", r"\|").replace("*", r"\*")
        yield "\n".join([f"### {name}\n\n{summary}", *(header + rows if rows else [])])


def reference():
    note = "<!-- Written by scripts/write_reference.py. -->"
    return (
        "\n\n".join(["# Reference", note, "## Commands", *commands(), "## Steps", *steps()]) + "\n"
    )


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
