"""Openly licensed fonts, where Debian's packages put them."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glyphlab.errors import GlyphlabError
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.ink import HEIGHT, Glyph, trimmed

_FOLDER = Path("/usr/share/fonts")
# For each use: the package and the files of each family.
FAMILIES = {
    "print": [
        ("fonts-b612", "opentype/b612/*"),
        ("fonts-cabin", "opentype/cabin/*"),
        ("fonts-cmu", "truetype/cmu/cmun[rbst][mxst].ttf"),
        ("fonts-dejavu-core", "truetype/dejavu/DejaVuSans*"),
        ("fonts-dejavu-core", "truetype/dejavu/DejaVuSerif*"),
        ("fonts-inconsolata", "truetype/inconsolata/*"),
        ("fonts-lato", "truetype/lato/Lato-[BLMRS]*"),
        ("fonts-league-spartan", "opentype/league-spartan/*-[BMRS]*"),
        ("fonts-liberation2", "truetype/liberation2/*Sans*"),
        ("fonts-liberation2", "truetype/liberation2/*Serif*"),
        ("fonts-liberation2", "truetype/liberation2/*Mono*"),
        ("fonts-ocr-a", "truetype/ocr-a/OCRA.ttf"),
        ("fonts-oldstandard", "truetype/fonts-oldstandard/*"),
        ("fonts-open-sans", "truetype/open-sans/*"),
        ("fonts-play", "opentype/play/*"),
        ("fonts-urw-base35", "opentype/urw-base35/[CPU][05R]*"),
        ("fonts-urw-base35", "opentype/urw-base35/Nimbus*"),
    ],
    "signs": [
        ("fonts-dosis", "opentype/dosis/*-[BMS]*"),
        ("fonts-league-mono", "opentype/league-mono/*-Condensed[.BMS]*"),
        ("fonts-ocr-b", "opentype/ocr-b/OCRB.otf"),
        ("fonts-opendin", "truetype/opendin/*"),
        ("fonts-open-sans", "truetype/open-sans/*CondBold*"),
        ("fonts-roadgeek", "truetype/roadgeek/*[BC].ttf"),
        ("fonts-roadgeek", "truetype/roadgeek/*[BCDE].ttf"),
        ("fonts-roboto-unhinted", "truetype/roboto/unhinted/*Condensed-[BMR]*[dmr].ttf"),
        ("fonts-routed-gothic", "truetype/routed-gothic/*[wc].ttf"),
        ("fonts-urw-base35", "opentype/urw-base35/NimbusSans*-[BR]*[dr].otf"),
    ],
    "hand": [
        ("fonts-breip", "truetype/breip/Breip.ttf"),
        ("fonts-bwht", "opentype/bwht/*"),
        ("fonts-comic-neue", "opentype/comic-neue/*"),
        ("fonts-dancingscript", "opentype/dancingscript/*"),
        ("fonts-dkg-handwriting", "truetype/fifthhorseman/*"),
        ("fonts-humor-sans", "truetype/humor-sans/*"),
        ("fonts-kaushanscript", "opentype/kaushanscript/*"),
        ("fonts-kiloji", "truetype/kiloji/kiloji.ttf"),
        ("fonts-klee", "truetype/klee/*"),
        ("fonts-kristi", "truetype/kristi/*"),
        ("fonts-rufscript", "truetype/rufscript/*"),
        ("fonts-seto", "truetype/seto/setofont.ttf"),
        ("fonts-sjfonts", "truetype/sjfonts/*"),
        ("fonts-yusei-magic", "truetype/yusei-magic/*"),
    ],
    "old": [
        ("fonts-cmu", "truetype/cmu/cmun[rb][mbx].ttf"),
        ("fonts-oldstandard", "truetype/fonts-oldstandard/*[dr].ttf"),
        ("fonts-urw-base35", "opentype/urw-base35/C059-[BR]*[dn].otf"),
    ],
    "segments": [("fonts-dseg", "truetype/dseg/DSEG7[CM]*.ttf")],
    "dots": [
        ("fonts-dotgothic16", "truetype/dotgothic16/*"),
        ("fonts-dejavu-core", "truetype/dejavu/DejaVuSansMono.ttf"),
    ],
}
_MATPLOTLIB = (
    Path(str(getattr(find_spec("matplotlib"), "origin", ""))).parent / "mpl-data/fonts/ttf"
)
PLAIN = _MATPLOTLIB / "DejaVuSans.ttf"
_PORTABLE = [
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSansMono",
    "DejaVuSansMono-Bold",
    "DejaVuSans-Oblique",
    "DejaVuSerif",
    "DejaVuSerif-Bold",
    "STIXGeneral",
    "STIXGeneralBol",
    "STIXGeneralItalic",
]


@cache
def _files(pattern: str) -> list[Path]:
    if not (files := sorted(_FOLDER.glob(pattern))):
        packages = sorted({package for use in FAMILIES.values() for package, _ in use})
        raise GlyphlabError(f"No font matches {pattern}. Run: apt install {' '.join(packages)}")
    return files


def choose(dice: Dice, use: str) -> Path:
    if dice.portable:
        return _MATPLOTLIB / f"{dice.choice(_PORTABLE[: 4 if use == 'signs' else None])}.ttf"
    return dice.choice(_files(dice.choice(FAMILIES[use])[1]))


@cache
def _sized(font: Path) -> tuple[ImageFont.FreeTypeFont, int]:
    """The font at the size of a digit, and the row of a digit's top."""
    _, top, _, bottom = ImageFont.truetype(font, 100).getbbox("8", anchor="ls")
    sized = ImageFont.truetype(font, round(100 * HEIGHT / (bottom - top)))
    return sized, int(sized.getbbox("8", anchor="ls")[1])


@cache
def glyph(font: Path, character: str) -> Glyph:
    sized, top = _sized(font)
    canvas = Image.new("L", (4 * HEIGHT, 4 * HEIGHT))
    ImageDraw.Draw(canvas).text((HEIGHT, HEIGHT - top), character, 255, sized, anchor="ls")
    found = trimmed(np.array(canvas), -HEIGHT)
    if character != "\uffff" and font != PLAIN:
        missing = not found.ink.any() or np.array_equal(found.ink, glyph(font, "\uffff").ink)
        return glyph(PLAIN, character) if missing else found
    return found
