"""What made-up rows say. Each kind is common in forms, displays or labels."""

import string

from glyphlab.synthesis.dice import Dice

TIMES, DIVIDED = "\N{MULTIPLICATION SIGN}", "\N{DIVISION SIGN}"
SIGNS = f".,-+/:()={TIMES}{DIVIDED}%"
OTHERS = "?#$&@*<>!€£"  # Drawn so that the model knows them for none of its symbols.
_FORMS = (  # A digit for each #, and a space for each _.
    "##/##/## ##/##/#### #/# #/# ##/## ###/## ##.##.#### ####-##-## ##:## ##:## #:## ##:##:## ##% "
    "#.#% ###% (###)###-#### ###-#### (##) (#) (#,#) #,#,# +##_###_#### #####_##### ###_### ##_##"
)


def digits(dice: Dice, fewest: int, most: int) -> str:
    count = dice.randint(fewest, most)
    text = dice.choices(string.digits, k=count)
    if count > 1 and dice.chance(0.15):  # Runs of one digit are hard to count.
        at, length = dice.randrange(count), dice.randint(2, 4)
        text[at : at + length] = text[at] * length
    return "".join(text[:count])


def amount(dice: Dice) -> str:
    """Often round, with marks between the thousands and a dash after it."""
    text = digits(dice, 1, 7)
    if dice.chance(0.5):
        text = text[: dice.randint(1, 3)].ljust(len(text), "0")
    mark, point = dice.choice([".,", ".,", ",.", ("", "."), ("", ",")])
    text = mark.join(text[max(end - 3, 0) : end] for end in range(len(text), 0, -3)[::-1])
    if dice.chance(0.25):
        text += point + dice.choice(["00", digits(dice, 2, 2)])
    return text + dice.choice(["", "", "", ".", ".-", ".-", "-", "=", ".=", ".-", ",-", "-", ".="])


def decimal(dice: Dice) -> str:
    sign = dice.weighted({"": 15, "-": 4, "+": 1})
    point = dice.weighted({".": 5, ",": 1})
    return sign + digits(dice, 1, dice.randint(1, 4)) + point + digits(dice, 1, 3)


def expression(dice: Dice, depth: int = 2) -> str:
    if not depth or (depth < 2 and dice.chance(0.45)):
        number = digits(dice, 1, 3) if dice.chance(0.75) else "1" + digits(dice, 1, 2)
        return number if dice.chance(0.9) else decimal(dice).lstrip("+")
    text = expression(dice, depth - 1) + dice.choice(f"++--{TIMES}{TIMES}{DIVIDED}/")
    text += expression(dice, depth - 1)
    return f"({text})" if dice.chance(0.5 if depth < 2 else 0.12) else text


def equation(dice: Dice) -> str:
    if dice.chance(0.35):
        text = dice.choice(f"+++-{TIMES}{DIVIDED}/").join(digits(dice, 1, 2) for _ in "ab")
    else:
        text = expression(dice)
    return text + ("=" + dice.choice([digits(dice, 1, 4), decimal(dice)])) * dice.chance(0.5)


def field(dice: Dice) -> str:
    """Dates, times, shares, telephone numbers and lists."""
    form = dice.choice(_FORMS.split())
    return "".join(digits(dice, 1, 1) if c == "#" else c.replace("_", " ") for c in form)


def jumble(dice: Dice) -> str:
    """Any symbols in any order, so that the model does not lean on the forms above."""
    return "".join(dice.choices(string.digits * 2 + SIGNS, k=dice.randint(1, 7)))


def code(dice: Dice) -> str:
    """Capitals and digits, in runs as on number plates, or mixed."""
    if dice.chance(0.2):
        return "".join(dice.choices(string.ascii_uppercase + string.digits, k=dice.randint(1, 8)))
    kinds = dice.sample([string.ascii_uppercase, string.digits], 2) * 2
    lengths = dice.choice(
        [(3, 3), (3, 4), (2, 4), (4, 2), (1, 3, 3), (2, 2, 3), (6,), (7,), (1, 5)]
    )
    runs = ("".join(dice.choices(kind, k=n)) for kind, n in zip(kinds, lengths, strict=False))
    return dice.choice(["", "", "", "-"]).join(runs)


def word(dice: Dice) -> str:
    text = "".join(dice.choices(string.ascii_lowercase + "aeeinorst", k=dice.randint(1, 8)))
    return dice.choice([text, text, text.capitalize(), text.upper()])


def with_stranger(dice: Dice) -> str:
    """A number with a letter or another sign in it or beside it."""
    text, at = digits(dice, 0, 4), dice.choice([0, 9, dice.randrange(4)])
    return text[:at] + dice.choice(dice.choice([OTHERS, string.ascii_letters])) + text[at:]


def any_text(dice: Dice, letters: float = 1.0) -> str:
    """`letters` scales the share of texts that hold letters."""
    kinds = {amount: 28 / letters**0.7, decimal: 14, equation: 17, field: 8 * letters, jumble: 3}
    kinds |= {code: 3 * letters, word: 2 * letters, with_stranger: 5 * letters}
    if dice.chance(0.3):
        return digits(dice, 1, 1) if dice.chance(0.45) else digits(dice, 2, dice.choice([5, 10]))
    return dice.weighted(kinds)(dice)
