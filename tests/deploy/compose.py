"""The compose files as real Docker Compose resolves them."""

import json
import shutil

from tests.deploy.tools import ROOT, SEARCH_PATH, attempt, examples, output_of, tool
from tests.support import require


def write_env(folder):
    require("openssl")
    [script] = [block for block in examples("deployment.md", "sh") if ">.env" in block]
    output_of("sh", "-e", "-c", script, cwd=folder)


def config(folder, *files, **variables):
    options = [f"--file={shutil.copy(ROOT / 'deploy' / file, folder)}" for file in ("compose.yaml", *files)]
    variables |= {"PATH": SEARCH_PATH, "HOME": str(folder)}
    return attempt(tool("docker-compose"), *options, "config", "--format=json", env=variables)


def services(folder, *files, **variables):
    write_env(folder)
    done = config(folder, *files, **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]
