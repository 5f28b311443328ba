"""The whole of -api, over its real port."""

import json
import re
from contextlib import asynccontextmanager

import pytest
from structlog.testing import capture_logs

from sniffarr.lab.arr import LabArr
from sniffarr.serving import serving
from tests.support import eventually, free_port
from tests.support.api import ADMIN_TOKEN, api
from tests.support.command import Sniffarr

API_TOKEN = "the-api-token"
ADMIN = {"X-Api-Key": ADMIN_TOKEN}
BEARER = {"Authorization": f"Bearer {API_TOKEN}"}
LEASE = "/sniffarr.v1.WorkerService/LeaseRun"


@asynccontextmanager
async def served(location, clock, **variables):
    """Gives an HTTP client of the API, and the stand-in that the variables made an instance of."""
    radarr = LabArr("radarr", clock, api_key="radarrs-secret-key")
    radarr.fill(5)
    async with serving(radarr.asgi) as radarr.url:
        variables |= {"SNIFFARR_RADARR_URL": radarr.url, "SNIFFARR_RADARR_API_KEY": radarr.api_key}
        async with api(location, clock, **variables) as connection:
            radarr.id = (await connection.http.get("/api/v1/instances", headers=ADMIN)).json()[0]["id"]
            yield connection.http, radarr


async def operations(http):
    """Those that delete come last, so that the others have something to show."""
    document = (await http.get("/api/v1/openapi.json", headers=ADMIN)).json()
    found = [(method.upper(), path) for path, methods in document["paths"].items() for method in methods]
    assert len(found) > 35
    return sorted([*found, ("GET", "/api/v1/openapi.json")], key=lambda one: one[0] == "DELETE")


async def preview(http, radarr):
    return (await http.post(f"/api/v1/instances/{radarr.id}/preview", headers=ADMIN)).json()["run_id"]


async def test_with_the_token_no_answer_and_no_log_line_holds_a_stored_secret(sqlite_location, clock):
    async with served(sqlite_location, clock) as (http, radarr):
        radarr.download_clients = [
            {"name": "t", "implementation": "Deluge", "host": "localhost", "password": "x"}
        ]
        client = {
            "kind": "nzbget",
            "name": "n",
            "base_url": f"http://127.0.0.1:{free_port()}",
            "enabled": False,
        }
        client["secret"] = "the-clients-password"
        window = {"name": "w", "days": [0], "start": "01:00", "end": "02:00", "action": "pause"}
        instance = {"kind": "radarr", "name": "r", "base_url": radarr.url, "api_key": radarr.api_key}
        with capture_logs() as logs:
            answers = [
                await http.post("/api/v1/download-clients", json=client, headers=ADMIN),
                await http.post("/api/v1/schedules", json=window, headers=ADMIN),
            ]
            ids = {"client_id": answers[0].json()["id"], "schedule_id": answers[1].json()["id"]}
            ids |= {"instance_id": radarr.id, "run_id": await preview(http, radarr)}
            for method, path in await operations(http):
                if path.endswith("/stream"):
                    continue  # it never ends, and sends what /events gives
                url = re.sub(r"{(\w+)}", lambda name: ids.get(name[1], "1"), path)
                for sent in (None,) if method in ("GET", "DELETE") else (instance, client):
                    answers.append(await http.request(method, url, json=sent, headers=ADMIN))
            answers.append(await http.get("/metrics"))

    assert sum(answer.is_success for answer in answers) > 25
    assert not [answer.url for answer in answers if answer.status_code == 500]
    said = "".join(f"{answer.headers}{answer.text}" for answer in answers) + str(logs)
    assert not [secret for secret in (radarr.api_key, client["secret"], ADMIN_TOKEN) if secret in said]


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer"}, {"Authorization": f"Bearer {ADMIN_TOKEN}"}]
)
async def test_the_workers_rpcs_are_closed_when_there_is_no_api_token(sqlite_location, clock, headers):
    async with api(sqlite_location, clock) as connection:
        assert (await connection.http.post(LEASE, json={}, headers=headers)).status_code == 401


async def next_events(lines, count):
    """Those of runs: the sync of the wanted list adds its own whenever it likes."""
    events, fields = [], {}
    while len(events) < count:
        if line := await anext(lines):
            name, _, value = line.partition(": ")
            fields[name] = value
        elif run_id := json.loads(fields.pop("data", "{}")).get("run_id"):
            events.append((int(fields["id"]), fields["event"], run_id))
    return events


async def test_a_stream_gets_another_replicas_events_and_resumes_from_the_last_id(postgres_location, clock):
    async with served(postgres_location, clock) as (http, radarr), api(postgres_location, clock) as replica:
        await preview(http, radarr)
        async with replica.http.stream("GET", "/api/v1/events/stream", headers=ADMIN) as stream:
            live = await preview(http, radarr)
            ((last_id, name, run_id),) = await next_events(stream.aiter_lines(), 1)
        assert (name, run_id) == ("run_queued", live)

        missed = [await preview(http, radarr) for _ in range(2)]
        async with http.stream(
            "GET", "/api/v1/events/stream", headers=ADMIN | {"Last-Event-ID": str(last_id)}
        ) as stream:
            assert [run_id for *_, run_id in await next_events(stream.aiter_lines(), 2)] == missed


async def test_a_worker_in_another_process_snatches_and_its_metrics_reach_the_api(sqlite_location, clock):
    async with served(sqlite_location, clock, SNIFFARR_API_TOKEN=API_TOKEN) as (http, radarr):

        async def metric(sample):
            text = (await http.get("/metrics", headers=BEARER)).text
            return sum(
                float(line.split()[-1])
                for line in text.splitlines()
                if line.startswith(f"snatcharr_{sample}")
            )

        async def measured():
            return await metric(duration) > before

        duration = 'worker_run_duration_seconds_count{kind="missing",outcome="done"}'
        before = await metric(duration)
        enabled = {"kind": "radarr", "name": "Films", "base_url": radarr.url}
        await http.put(f"/api/v1/instances/{radarr.id}", json=enabled, headers=ADMIN)
        await http.post(f"/api/v1/instances/{radarr.id}/runs", json={"kind": "missing"}, headers=ADMIN)
        with Sniffarr("-snatch", SNIFFARR_URL=str(http.base_url), SNIFFARR_API_TOKEN=API_TOKEN) as worker:
            await eventually(measured, every=0.25)
            assert worker.stop() == 0

        assert radarr.searches == 1
        assert await metric('searches_dispatched_total{arr_instance="Films",kind="missing"}') == 1
        assert await metric('stamina_remaining_items{arr_instance="Films"}') == 19
        assert await metric('runs{status="done"}') == 1
        assert (
            await metric('worker_arr_request_duration_seconds_count{app="radarr",operation="command"}') >= 1
        )
        assert await metric('loop_last_success_timestamp_seconds{loop="planner"}') == clock()
