"""Markdown and TeX to HTML and MathML. Authors write both, so everything is sanitised."""

from collections.abc import Mapping
from functools import lru_cache
from html import escape

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

_MATH_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot"),
    *("mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext"),
    *("mtr", "munder", "munderover"),
}
_MATH_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop"),
    *("linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace"),
    *("scriptlevel", "separator", "stretchy", "width"),
}
_PROSE_TAGS = {
    *("a", "blockquote", "br", "code", "em", "li", "ol", "p", "pre", "strong", "ul"),
    *("table", "tbody", "td", "th", "thead", "tr"),
}
_sanitiser = nh3.Cleaner(
    tags=_MATH_TAGS | _PROSE_TAGS,
    attributes={"a": {"href"}} | dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
    url_schemes={"http", "https", "mailto"},
)


def _mathml(source: str, options: Mapping[str, bool]) -> str:
    try:
        return convert(source, display="block" if options["display_mode"] else "inline")
    except Exception:  # latex2mathml's errors share no base class; bad TeX is shown as written.
        return f"<code>{escape(source)}</code>"


_markdown = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)
)


@lru_cache(maxsize=4096)
def tex(source: str, display: bool = False) -> str:
    return _sanitiser.clean(_mathml(source, {"display_mode": display}))


@lru_cache(maxsize=2048)
def prose(source: str) -> str:
    return _sanitiser.clean(_markdown.render(source))


@lru_cache(maxsize=2048)
def inline_prose(source: str) -> str:
    return _sanitiser.clean(_markdown.renderInline(source))
