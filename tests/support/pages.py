"""What every page must pass in a real browser."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.base import AXE_SCRIPT, AxeResults

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
RUN_AXE = "options => axe.run(options).then(results => results.violations)"
COLOURINGS = """() => [...new Set([...document.querySelectorAll("body *")]
    .filter(each => each.checkVisibility())
    .map(each => [each, getComputedStyle(each)])
    .map(([each, style]) => [each.tagName, each.classList, style.color, style.backgroundColor] + "")
)]"""
# At the top, or a sticky bar would count as hiding what is under it. Scripts that react to a new
# size have run by the second frame.
SETTLE = """() => new Promise(go => {
    scrollTo(0, 0);
    requestAnimationFrame(() => requestAnimationFrame(go));
})"""
# Chromium starts a process for each context's address bar, which doubles the cost of a short test.
# This switch replaces Playwright's own, so the features that Playwright turns off follow.
_FEATURES_OFF = """WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess
AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning"""
CHROMIUM_SWITCHES = [
    "--disable-gpu",
    f"--disable-features={','.join(_FEATURES_OFF.split())}",
    "--js-flags=--no-opt --no-maglev",  # no page lives long enough to repay compiling axe
]


def watch(page):
    """Collect script errors, policy violations and requests that leave the machine."""
    page.complaints = []

    def on_console(message):
        # A test that opens a 403 or 404 page on purpose checks the status itself.
        refused_page = message.location["url"] == page.url and "status of 4" in message.text
        if message.type == "error" and not refused_page:
            page.complaints.append(f"{message.text} ({message.location['url']})")

    def on_request(request):
        if urlsplit(request.url).hostname not in ("localhost", "127.0.0.1", None):
            page.complaints.append(f"request to {request.url}")

    page.on("console", on_console)
    page.on("request", on_request)
    page.on("pageerror", lambda error: page.complaints.append(str(error)))


def check_page(page, name=None):
    """WCAG 2.2 AA at both widths in both schemes, no sideways scroll, and a clean console.

    With SCREENSHOTS set to a folder, a named page is also saved there in all four looks.
    """
    size = page.viewport_size
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    checked = set()
    for device, viewport in (("desktop", DESKTOP), ("phone", PHONE)):
        _resize(page, viewport)
        # Contrast is most of axe's cost, so a phone repeats it only if it shows a new colouring.
        fresh = set(page.evaluate(COLOURINGS)) - checked
        checked |= fresh
        for scheme, rules in (("dark", COLOUR_RULES), ("light", WCAG_22_AA)):
            page.emulate_media(color_scheme=scheme)
            if name and (folder := os.environ.get("SCREENSHOTS")):
                path = Path(folder, f"{name}-{device}-{scheme}.png")
                page.screenshot(path=path, full_page=True, caret="initial")
            if fresh or rules != COLOUR_RULES:
                _run_axe(page, rules, [] if fresh else COLOUR_RULES, f"{device}, {scheme}")
        overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
        assert overflow <= 0, f"{page.url} scrolls {overflow} px sideways on a {device}"
    page.set_viewport_size(size)
    assert not page.complaints, page.complaints


def _run_axe(page, rules, left_out, look):
    options = {
        "runOnly": rules,
        "rules": {rule: {"enabled": False} for rule in left_out},
        "resultTypes": ["violations"],
        "preload": False,  # it copies styles into the page, which the security policy forbids
    }
    found = AxeResults({"violations": page.evaluate(RUN_AXE, options)})
    assert not found.violations_count, f"{page.url}, {look}: {found.generate_report()}"


def _resize(page, viewport):
    page.set_viewport_size(viewport)
    if page.context.scripts:
        page.evaluate(SETTLE)
