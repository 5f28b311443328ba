"""Write the manual's reference pages from the code. With --check, only tell whether they are current."""

import asyncio
import importlib
import pkgutil
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

import sniffarr
import sniffarr.telemetry
from sniffarr.settings import Flags, Settings

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by `make docs` from the code. -->\n"

CONFIGURATION = """\
# Configuration

Flags switch components on and tune the crawl; everything else is an environment variable. A component reads only
its own, and a bad value stops the start with one line that names it. `make run` takes variables from `.env`, and
more flags as `make run FLAGS=-upnp`.

| Value | Written as |
|---|---|
| Flag | `-port 6881`, `--port=6881`; a switch as `-upnp` or `-upnp=false` |
| Duration | `90s`, `1h30m`, `500ms`, `7d` |
| Size | Bytes, or `KiB`, `MiB`, `GiB`, `TiB`; `KB` to `TB` are powers of 1,000 |
| List | With commas between |
| Empty variable | The same as unset |

The `OTEL_*` variables are in [telemetry](telemetry.md). Instances, policies and schedules of the
[backlog](backlog.md) are kept in the database, and set in the UI or through `/api/v1`.
"""
# The rest follow in the order of their modules.
FIRST = (
    "Components",
    "CrawlFlags",
    "ConnectionSettings",
    "LogSettings",
    "DatabaseSettings",
    "ListenSettings",
)


def table(head, rows):
    lines = [head, ["---"] * len(head), *([cell.replace("|", r"\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def sentence(text):
    return " ".join((text or "").split()).rstrip(".")


def import_everything():
    """Gives the calls with which the modules made their instruments."""
    with mock.patch.object(sniffarr.telemetry, "meter") as meter:
        for module in pkgutil.walk_packages(sniffarr.__path__, "sniffarr."):
            if ".migrations" not in module.name:
                importlib.import_module(module.name)
    return meter.method_calls


def configuration():
    models = [*Flags.__subclasses__(), *Settings.__subclasses__()]
    models.sort(key=lambda m: (FIRST.index(m.__name__) if m.__name__ in FIRST else len(FIRST), m.__module__))
    text = CONFIGURATION
    for model in models:
        rows = [
            [f"`{model.spelling(name)}`", _default(field), sentence(field.description)]
            for name, field in model.model_fields.items()
        ]
        assert all(row[2] for row in rows), f"a field of {model.__name__} has no description"
        head = ["Flag" if issubclass(model, Flags) else "Variable", "Default", "Meaning"]
        text += f"\n## {sentence(model.__doc__.splitlines()[0])}\n\n{table(head, rows)}"
    return text


def _default(field):
    if field.default_factory or field.default in (None, "", ()):
        return ""
    shown = str(field.default).lower() if isinstance(field.default, bool) else str(field.default)
    return ", ".join(f"`{part}`" for part in shown.split(","))


def metrics(calls):
    rows = []
    for method, arguments, named in calls:
        names = (
            ("name", "callbacks", "unit", "description")
            if "observable" in method
            else ("name", "unit", "description")
        )
        given = dict(zip(names, arguments, strict=False)) | named
        kind = method.removeprefix("create_").removeprefix("observable_").replace("up_down_counter", "gauge")
        rows.append([f"`{given['name']}`", kind, f"`{given['unit']}`", sentence(given["description"])])
    return (
        "# Metrics\n\nThese leave over OTLP, as [telemetry](telemetry.md) tells. Every RPC is also timed at both ends,\n"
        "as `rpc.client.call.duration` and `rpc.server.call.duration`. [The backlog](backlog.md#metrics) has its own,\n"
        "for Prometheus.\n\n" + table(["Metric", "Type", "Unit", "Meaning"], sorted(rows))
    )


def routes(openapi):
    rpcs = []
    for proto in sorted(ROOT.glob("proto/sniffarr/v1/*.proto")):
        for service, body in re.findall(r"^service (\w+) \{(.*?)^\}", proto.read_text(), re.M | re.S):
            for comment, name, up, down in re.findall(
                r"((?: *//.*\n)*) *rpc (\w+)\((stream )?\w+\) returns \((stream )?", body
            ):
                form = "streams both ways" if down else "client stream" if up else "unary"
                rpcs.append([f"`{service}/{name}`", form, sentence(comment.replace("//", ""))])
    operations = [
        [
            f"`{method.upper()} {path}`",
            sentence(operation.get("description", operation["summary"]).split("\n\n")[0]),
        ]
        for path, methods in openapi["paths"].items()
        for method, operation in methods.items()
    ]
    return (
        "# RPCs and routes\n\n[The API](api.md) tells how to call them, and [the UI](ui.md) lists its pages.\n\n"
        "## RPCs\n\nAll are in the package `sniffarr.v1`. Their messages are in [proto/](../proto/sniffarr/v1).\n\n"
        + table(["RPC", "Form", "Purpose"], rpcs)
        + "\n## `/api/v1`\n\n`GET /api/v1/openapi.json` has every field.\n\n"
        + table(["Route", "Purpose"], operations)
    )


async def openapi_document():
    from tests.support.api import ADMIN_TOKEN, api  # not before `import_everything`

    with tempfile.TemporaryDirectory() as folder:
        async with api(f"{folder}/sniffarr.db") as connection:
            document = await connection.http.get("/api/v1/openapi.json", headers={"X-Api-Key": ADMIN_TOKEN})
            return document.json()


def main():
    calls = import_everything()
    openapi = asyncio.run(openapi_document())
    pages = {
        "configuration.md": configuration(),
        "metrics.md": metrics(calls),
        "routes.md": routes(openapi),
    }
    for name, text in pages.items():
        path = ROOT / "docs" / name
        if "--check" not in sys.argv:
            path.write_text(NOTICE + text)
        elif path.read_text() != NOTICE + text:
            sys.exit(f"docs/{name} is out of date: run make docs")


if __name__ == "__main__":
    main()
