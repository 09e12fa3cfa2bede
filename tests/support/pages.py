"""What every page must pass in a real browser."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.base import AXE_SCRIPT, AxeResults

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# Preloading copies styles into the page, which its content security policy forbids.
AXE_OPTIONS = {"runOnly": WCAG_22_AA, "resultTypes": ["violations"], "preload": False}
RUN_AXE = "options => axe.run(options).then(results => results.violations)"
# Chromium starts a process for each context's address bar, which doubles the cost of a short test.
# This switch replaces Playwright's own, so the features that Playwright turns off follow.
_FEATURES_OFF = """WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess
AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning"""
CHROMIUM_SWITCHES = ["--disable-gpu", f"--disable-features={','.join(_FEATURES_OFF.split())}"]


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
    """WCAG 2.2 AA on a light desktop and a dark phone, no sideways scroll, a clean console.

    With SCREENSHOTS set to a folder, a named page is also saved there in all four looks.
    """
    size = page.viewport_size
    if name and (folder := os.environ.get("SCREENSHOTS")):
        for device, viewport in (("desktop", DESKTOP), ("phone", PHONE)):
            for scheme in ("light", "dark"):
                _show(page, viewport, scheme)
                path = Path(folder, f"{name}-{device}-{scheme}.png")
                page.screenshot(path=path, full_page=True, caret="initial")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    for viewport, scheme in ((DESKTOP, "light"), (PHONE, "dark")):
        _show(page, viewport, scheme)
        results = AxeResults({"violations": page.evaluate(RUN_AXE, AXE_OPTIONS)})
        assert not results.violations_count, f"{page.url}, {scheme}: {results.generate_report()}"
        overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
        assert overflow <= 0, f"{page.url} scrolls {overflow} px sideways at {viewport['width']}"
    _show(page, size, "light")
    assert not page.complaints


def _show(page, viewport, scheme):
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=scheme)
    # Scripts that react to a new size have run by the second frame.
    if page.context.scripts:
        page.evaluate("scrollTo(0, 0)")  # or a sticky bar would count as hiding what is under it
        page.evaluate("new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))")
