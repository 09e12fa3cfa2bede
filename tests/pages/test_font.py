from io import BytesIO

from django.contrib.staticfiles import finders
from fontTools.ttLib import TTFont

from chainmark.pages.font import WHOLE


def stretched(font, symbol):
    """The heights that a symbol comes in, and how many parts build a taller one."""
    variants = font["MATH"].table.MathVariants
    place = variants.VertGlyphCoverage.glyphs.index(font.getBestCmap()[ord(symbol)])
    way = variants.VertGlyphConstruction[place]
    heights = [record.AdvanceMeasurement for record in way.MathGlyphVariantRecord]
    return heights, way.GlyphAssembly and way.GlyphAssembly.PartCount


def test_the_small_font_stretches_as_the_whole_one_does(client):
    response = client.get("/maths.woff")
    assert len(response.content) < 200_000 and "max-age" in response["Cache-Control"]
    again = client.get("/maths.woff", headers={"If-None-Match": response["ETag"]})
    assert again.status_code == 304
    small, whole = TTFont(BytesIO(response.content)), TTFont(finders.find(WHOLE))
    for symbol in "[](){}|∑√":
        assert stretched(small, symbol) == stretched(whole, symbol)
    assert set(map(ord, "𝛿𝜎𝜂𝑊ℎ∂∇⊙⊤′≈")) <= small.getBestCmap().keys()
