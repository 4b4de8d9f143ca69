"""A regular expression as a limit on what a decoder may write."""

from glyphlab.errors import GlyphlabError
from glyphlab.wording import quoted

MOST_CHARACTERS, MOST_REPEATS = 500, 1000
_SECONDS = 0.2  # For one match. Only a pattern that backtracks without end takes so long.
_EXCEPTIONS = 0.03  # How often a picture is taken not to follow its pattern.


class Pattern:
    """It must match the whole of each line."""

    def __init__(self, text: str) -> None:
        import regex  # Unlike re, it can tell whether a text may yet come to match.

        self.text = text
        if not isinstance(text, str) or not 0 < len(text) <= MOST_CHARACTERS:
            raise GlyphlabError(f"--pattern is a text of 1 to {MOST_CHARACTERS} characters.")
        repeats = 1
        for count in regex.findall(r"\)\{([0-9]+)", text):  # Compiling unrolls them.
            repeats *= max(int(count), 1)
        if max([repeats, *map(int, regex.findall(r"\{([0-9]+)", text))]) > MOST_REPEATS:
            raise GlyphlabError(f"--pattern may repeat a part up to {MOST_REPEATS:,} times.")
        try:
            self._compiled = regex.compile(text)
        except (regex.error, RecursionError) as error:
            raise GlyphlabError(
                f"--pattern {quoted(text)} is not a regular expression: {error}. Put it in single "
                r"quotes, as in '\d{5}'."
            ) from error

    def matches(self, line: str) -> bool:
        return self._match(line, partial=False)

    def may_begin(self, start: str) -> bool:
        return self._match(start, partial=True)

    def _match(self, text: str, partial: bool) -> bool:
        try:
            found = self._compiled.fullmatch(
                text, partial=partial, concurrent=False, timeout=_SECONDS
            )
        except TimeoutError as error:
            raise GlyphlabError(
                f"--pattern {quoted(self.text)} takes too long to match. Avoid nested repeats."
            ) from error
        return found is not None


def given_the_form(probability: float, fitting: float) -> float:
    """A text's probability, where the texts of the wanted form have `fitting` in all."""
    return probability / (fitting + _EXCEPTIONS * max(1 - fitting, 0))
