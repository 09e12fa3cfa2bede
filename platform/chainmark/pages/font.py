"""The part of the maths font that the site uses: a ninth of the whole, for a phone to fetch.

The whole font stays behind it in the style sheet, for a rare symbol in an author's text.
"""

import tempfile
from hashlib import sha256
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders

WHOLE = "fonts/STIXTwoMath-Regular.ttf"
SYMBOLS = " ".join(
    [
        "20-7E A0-FF 391-3F5",  # Latin and Greek
        "2C6-2DC 300-30C 20D7 2000-2064",  # accents and punctuation
        "2102-2134 2190-2195 21D2 21D4 2200-22FF",  # letterlike signs, arrows and operators
        "2308-230B 23DE-23DF 27E8-27E9",  # brackets
        "1D400-1D49B 1D6A4-1D755 1D7CE-1D7D7",  # bold and italic
    ]
)


def small_font() -> Path:
    """Cut when first asked for, which takes half a second, and kept in the data folder."""
    whole = Path(str(finders.find(WHOLE)))
    edition = sha256(f"{whole.stat().st_size} {SYMBOLS}".encode()).hexdigest()[:12]
    kept = Path(settings.DATA_FOLDER, f"maths-{edition}.woff")
    if not kept.exists():
        # Moved into place whole, since another process may be serving it.
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            _cut(whole, draft := Path(folder, kept.name))
            draft.replace(kept)
    return kept


def _cut(whole: Path, target: Path) -> None:
    from fontTools import subset  # slow to import, and seldom needed

    # These features give the forms for scripts and accents. The names hold the licence.
    features = ["ssty", "dtls", "flac", "kern"]
    options = subset.Options(flavor="woff", hinting=False, layout_features=features, name_IDs=["*"])
    font, subsetter = subset.load_font(whole, options), subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(SYMBOLS))
    subsetter.subset(font)
    subset.save_font(font, target, options)
