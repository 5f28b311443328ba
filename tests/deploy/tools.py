"""The programs that .ci/tools installs, and what else these tests share."""

import os
import re
import subprocess
from pathlib import Path

from tests.support import require

ROOT = Path(__file__).parents[2]
SEARCH_PATH = os.pathsep.join([str(ROOT / ".tools/bin"), os.environ["PATH"]])


def tool(name):
    return require(name, SEARCH_PATH)


def attempt(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def output_of(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def examples(page, language):
    """A page of the manual's code blocks in one language."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
