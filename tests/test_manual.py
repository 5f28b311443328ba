import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_every_setting_metric_rpc_and_route_is_in_the_manual():
    done = subprocess.run(
        [sys.executable, "-m", "scripts.reference", "--check"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_links_only_to_what_exists_and_names_only_real_settings(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    settings = (ROOT / "docs/configuration.md").read_text()
    assert [
        name for name in re.findall(r"\bSNIFFARR_[A-Z_]*[A-Z]\b", text) if f"`{name}`" not in settings
    ] == []


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_security_page_leads_to_every_list_of_limits():
    security = (ROOT / "docs/security.md").read_text()
    limited = [page.name for page in PAGES[1:] if "limits" in anchors(page) and page.name != "security.md"]
    assert [name for name in limited if f"({name}#limits)" not in security] == []
