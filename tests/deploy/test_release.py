"""scripts/release.py, and the workflows' shell steps that call it, on a scratch repository."""

import json
import re
import shutil
import sys
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from scripts.release import ReleaseError, read_entries, tag_to_cut
from tests.deploy.chart import Manifests
from tests.deploy.tools import ROOT, SEARCH_PATH, attempt, output_of, tool
from tests.support import require

ADDED = '### Added\n\n- A "thing", in `$(code)`.'


def changelog(*headings, changes=ADDED, unreleased=""):
    entries = "".join(f"## {heading}\n\n{changes}\n\n" for heading in headings)
    return f"# Changelog\n\n## [Unreleased]\n{unreleased}\n{entries}[1.0.0]: https://forge.example/1.0.0\n"


FIRST = "[1.0.0] - 2020-01-02"


def test_the_projects_own_changelog_is_valid():
    assert read_entries((ROOT / "CHANGELOG.md").read_text())[-1].version == "0.1.0"


def test_versions_are_ordered_by_number_and_a_prerelease_comes_before_its_release():
    versions = ["1.10.0", "1.9.0", "1.9.0-rc.10", "1.9.0-rc.9", "1.9.0-beta.1", "1.9.0-alpha.2"]
    entries = read_entries(
        changelog(*(f"[{version}] - 2020-01-02" for version in versions), unreleased=ADDED)
    )
    assert [(entry.version, entry.notes) for entry in entries] == [(version, ADDED) for version in versions]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "expected a title"),
        (changelog(FIRST).replace("## [Unreleased]", ""), "Unreleased"),
        (changelog(), "no entry names a version"),
        (changelog("[Unreleased]", FIRST), "expected '## .X.Y.Z."),
        (changelog("[1.0.0]"), "expected '## .X.Y.Z."),
        (changelog(FIRST).replace("## [1", "##[1"), "expected '## .X.Y.Z."),
        (changelog("[v1.0.0] - 2020-01-02"), "not a version"),
        (changelog("[1.02.0] - 2020-01-02"), "not a version"),
        (changelog("[1.0.0-nightly] - 2020-01-02"), "not a version"),
        (changelog("[1.0.0] - 2020-02-30"), "not a date"),
        (changelog(FIRST, FIRST), "must be higher"),
        (changelog("[1.0.0-rc.1] - 2020-01-03", FIRST), "must be higher"),
        (changelog("[1.1.0] - 2020-01-01", FIRST), "dated before"),
        (changelog(FIRST, changes=""), "list its changes"),
        (changelog(FIRST, unreleased="- Loose."), "Unreleased: list its changes"),
        (changelog(FIRST, changes="### Added"), "lists nothing"),
        (changelog(FIRST, changes="### Misc\n- x"), "is not one of"),
        (changelog(FIRST, changes=f"{ADDED}\n{ADDED}"), "twice"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_malformed_changelog_is_refused_with_the_reason(text, reason):
    with pytest.raises(ReleaseError, match=reason):
        read_entries(text)


class Repository:
    """A clone with its origin, and as much of an Actions runner as the workflows use."""

    def __init__(self, folder):
        self.folder, self.path = folder, folder / "clone"
        for part in ("scripts", "charts"):
            shutil.copytree(ROOT / part, self.path / part)
        programs = folder / "bin"
        programs.mkdir()
        (programs / "python3").symlink_to(sys.executable)
        self.variables = {"PATH": f"{programs}:{SEARCH_PATH}", "HOME": str(folder)}
        self.git("init", "--quiet")
        self.git("init", "--quiet", "--bare", folder / "origin")
        self.git("remote", "add", "origin", folder / "origin")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return output_of(require("git"), *identity, *arguments, cwd=self.path, env=self.variables).strip()

    def commit(self, *headings):
        (self.path / "CHANGELOG.md").write_text(changelog(*headings))
        self.git("add", "CHANGELOG.md")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def fetched_tags(self):
        self.git("fetch", "--quiet", "--tags")
        return {tag: self.git("rev-parse", tag) for tag in self.git("tag").split()}

    def stand_in(self, name, script):
        program = self.folder / "bin" / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def run_job(self, workflow, name, event, expressions, **variables):
        """Gives the failed step's complaint, or None."""
        job = yaml.safe_load((ROOT / ".github/workflows" / workflow).read_text())["jobs"][name]
        exported = self.folder / "exported"
        exported.write_text("")
        variables |= self.variables | {"GITHUB_ENV": str(exported), "GITHUB_EVENT_NAME": event}
        for step in job["steps"]:
            if "run" not in step or step.get("if") not in (None, f"github.event_name == '{event}'"):
                continue
            for key, value in (job.get("env", {}) | step.get("env", {})).items():
                variables[key] = expressions[re.fullmatch(r"\$\{\{ (.*) \}\}", value)[1]]
            variables |= dict(line.split("=", 1) for line in exported.read_text().splitlines())
            done = attempt("bash", "-e", "-c", step["run"], cwd=self.path, env=variables, input="")
            if done.returncode:
                return done.stderr or "failed"
        return None


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def cut(repository, has_token="true"):
    return repository.run_job("release-cut.yaml", "cut", "push", {"secrets.RELEASE_TOKEN != ''": has_token})


def test_each_new_version_is_tagged_once_at_the_commit_that_brought_it(repository):
    first = repository.commit(FIRST)
    assert "RELEASE_TOKEN" in cut(repository, has_token="false")
    assert cut(repository) is None
    assert repository.fetched_tags() == {"v1.0.0": first}

    repository.commit(FIRST)
    assert cut(repository) is None
    second = repository.commit("[1.1.0-rc.1] - 2020-02-01", FIRST)
    assert cut(repository) is None
    assert repository.fetched_tags() == {"v1.0.0": first, "v1.1.0-rc.1": second}


def test_a_released_version_cannot_leave_the_changelog(repository):
    repository.commit(FIRST)
    repository.git("tag", "v1.0.0")
    repository.git("tag", "vintage")
    check = [sys.executable, "scripts/release.py", "check"]
    output_of(*check, cwd=repository.path)

    repository.commit("[0.9.0] - 2020-01-02")
    assert attempt(*check, cwd=repository.path).stderr == "release.py: no entry for the tag v1.0.0\n"
    assert "no entry for the tag" in cut(repository)
    assert list(repository.fetched_tags()) == ["v1.0.0", "vintage"]


def test_a_version_is_not_cut_before_its_day_or_once_yanked(repository, monkeypatch):
    monkeypatch.chdir(repository.path)
    entries = read_entries(changelog(FIRST))
    assert tag_to_cut(entries, date(2020, 1, 1)) == "v1.0.0"
    with pytest.raises(ReleaseError, match="merge it on that day"):
        tag_to_cut(entries, date(2019, 12, 31))
    assert tag_to_cut(read_entries(changelog(f"{FIRST} [YANKED]")), date(2020, 1, 2)) is None


class Roll:
    """Real Helm packages the chart. What would leave the machine is written down in `calls` instead."""

    def __init__(self, repository):
        self._repository = repository
        self._calls = repository.folder / "calls"
        self._calls.touch()
        self.releases = []
        note = f'echo "$(basename "$0") $* $(cat)" >>{self._calls}'
        repository.stand_in("docker", note)
        repository.stand_in("helm", f'[ "$1" = package ] && exec {tool("helm")} "$@"\n{note}')
        require("curl")

    @property
    def calls(self):
        return [line.strip() for line in self._calls.read_text().splitlines()]

    def __call__(self, event, ref, registry="https://Registry.example/Media/"):
        releases = self.releases

        class Forge(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                releases.append((self.path, self.headers["authorization"], body))
                self.send_response(201)
                self.end_headers()

        expressions = {
            "vars.REGISTRY": registry,
            "vars.REGISTRY_USER || github.repository_owner": "media",
            "secrets.REGISTRY_TOKEN": "registry-secret",
            "github.token": "forge-secret",
        }
        with HTTPServer(("127.0.0.1", 0), Forge) as forge:
            threading.Thread(target=forge.serve_forever, args=[0.01]).start()
            try:
                return self._repository.run_job(
                    "release-roll.yaml",
                    "roll",
                    event,
                    expressions,
                    GITHUB_REF_NAME=ref,
                    GITHUB_REPOSITORY="media/sniffarr",
                    GITHUB_API_URL=f"http://127.0.0.1:{forge.server_port}",
                )
            finally:
                forge.shutdown()


@pytest.fixture
def roll(repository):
    repository.commit("[1.1.0-rc.1] - 2020-02-01", FIRST)
    return Roll(repository)


def test_a_roll_publishes_the_image_the_chart_and_the_notes_at_one_version(repository, roll):
    assert roll("push", "v1.1.0-rc.1") is None

    image, chart = "registry.example/media/sniffarr:1.1.0-rc.1", "dist/sniffarr-1.1.0-rc.1.tgz"
    assert roll.calls[0].startswith(f"docker build --tag {image} ")
    assert roll.calls[2:] == [
        "docker login registry.example --username media --password-stdin registry-secret",
        "helm registry login registry.example --username media --password-stdin registry-secret",
        f"docker push {image}",
        f"helm push {chart} oci://registry.example/media/charts",
    ]
    installed = Manifests(output_of(tool("helm"), "template", "index", repository.path / chart))
    assert installed.container("index-api")["image"] == image
    notes = {"tag_name": "v1.1.0-rc.1", "name": "v1.1.0-rc.1", "body": ADDED, "prerelease": True}
    assert roll.releases == [("/repos/media/sniffarr/releases", "token forge-secret", notes)]


def test_a_roll_by_hand_builds_without_a_registry_and_publishes_nothing(repository, roll):
    assert roll("workflow_dispatch", "main", registry="") is None
    assert [call.split()[1] for call in roll.calls] == ["build", "run"]
    assert (repository.path / "dist/sniffarr-1.1.0-rc.1.tgz").exists()
    assert not roll.releases


def test_a_roll_does_nothing_for_an_older_tag_or_without_a_registry(roll):
    assert "not the tag v1.0.0" in roll("push", "v1.0.0")
    assert "REGISTRY" in roll("push", "v1.1.0-rc.1", registry="")
    assert not (roll.calls or roll.releases)


def test_a_release_whose_image_was_not_pushed_is_not_announced(repository, roll):
    repository.stand_in("docker", '[ "$1" != push ]')
    assert roll("push", "v1.1.0-rc.1") == "failed"
    assert not roll.releases


def test_the_workflows_and_the_ci_scripts_pass_their_linters():
    output_of(tool("actionlint"), "-shellcheck", tool("shellcheck"), *ROOT.glob(".github/workflows/*"))
    output_of(tool("shellcheck"), *ROOT.glob(".ci/*"))
