import gzip
import traceback

import httpx2
import pytest
from structlog.testing import capture_logs

from sniffarr.remote.faults import Fault, RemoteError, Standing
from sniffarr.remote.http import Service
from tests.support import free_port

KEY = "s3cret"


def service(answer=None, url="http://one", **options):
    client = httpx2.AsyncClient(transport=answer and httpx2.MockTransport(answer), trust_env=False)
    return Service("One", url, client, {"X-Api-Key": KEY}, {"api_key": KEY}, "ONE_KEY", **options)


async def failure(of):
    with pytest.raises(RemoteError) as caught:
        await of.get("/list", list[int])
    assert KEY not in "".join(traceback.format_exception(caught.value)) + repr(of)
    return caught.value


@pytest.mark.parametrize(
    ("status", "options", "fault", "words"),
    [
        (401, {}, Fault.REFUSED_KEY, "check ONE_KEY"),
        (404, {"text": KEY}, Fault.STATUS_4XX, "HTTP 404"),
        (429, {}, Fault.RATE_LIMITED, "fewer requests"),
        (502, {}, Fault.STATUS_5XX, "HTTP 502"),
        (200, {"html": " <html>"}, Fault.DECODE, "login page"),
        (200, {"text": "OK"}, Fault.DECODE, "not answer in JSON"),
        (200, {"json": [1, KEY]}, Fault.DECODE, "at /1"),
        (
            200,
            {"content": gzip.compress(b" " * 5000), "headers": {"Content-Encoding": "gzip"}},
            Fault.DECODE,
            "more than",
        ),
        (302, {"headers": {"Location": f"http://one:81/?key={KEY}"}}, Fault.REDIRECT, "to http://one:81,"),
        (302, {"headers": {"Location": "/list"}}, Fault.REDIRECT, "in circles"),
    ],
)
async def test_a_failure_has_a_class_and_says_what_to_fix_without_the_key(status, options, fault, words):
    asked = set()

    def answer(request):
        asked.add(request.url.netloc)
        return httpx2.Response(status, **options)

    error = await failure(service(answer, max_bytes=1000))
    assert (error.fault, words in str(error), asked) == (fault, True, {b"one"})


async def test_a_request_that_found_nobody_surely_had_no_effect():
    error = await failure(service(url=f"http://127.0.0.1:{free_port()}"))
    assert (error.fault, error.without_effect) == (Fault.CONNECT, True)


def test_each_failure_doubles_the_pause_and_the_log_hears_of_each_change_once(clock):
    standing, pauses = Standing("One", clock, first=5, longest=30), []
    with capture_logs() as logged:
        for _ in range(5):
            for _ in range(2):
                with pytest.raises(RemoteError), standing.attempt():
                    assert not standing.wait, "asked during a pause"
                    raise RemoteError.of_status("One", 500, key="")
            pauses.append(standing.wait)
            clock.advance(standing.wait)
        with standing.attempt():
            pass
    assert (pauses, standing.error) == ([5, 10, 20, 30, 30], None)
    assert [one["event"] for one in logged] == ["service paused", "service answers again"]


@pytest.mark.parametrize(("status", "wait"), [(429, 60), (404, 0)])
def test_retry_after_is_honoured_and_a_refused_item_pauses_nothing(clock, status, wait):
    standing = Standing("One", clock)
    with pytest.raises(RemoteError), standing.attempt():
        raise RemoteError.of_status("One", status, key="", retry_after=60)
    assert standing.wait == wait
