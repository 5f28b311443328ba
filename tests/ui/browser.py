"""Debian's Chromium, kept to this machine."""

from axe_playwright_python.sync_playwright import Axe

from tests.support import require

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def launch(playwright):
    return playwright.chromium.launch(executable_path=require("chromium"), args=_OFFLINE)


def sign_in(page, demo):
    page.goto(f"{demo.ui}/signin")
    page.fill("#token", demo.token)
    page.press("#token", "Enter")
    page.wait_for_url(f"{demo.ui}/")


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = {
        violation["id"]: [(node["html"][:200], node["failureSummary"]) for node in violation["nodes"][:3]]
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    }
    assert not serious, f"{page.url}: {serious}"


def assert_fits(page):
    """Nothing makes the page scroll sideways."""
    excess = page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
    assert excess <= 0, f"{page.url} is {excess} px too wide"
