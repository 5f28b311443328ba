import asyncio

import pytest

from tests.crawl.doubles import Api, Node


@pytest.fixture
def api():
    return Api()


@pytest.fixture
def node():
    return Node()


@pytest.fixture
async def background():
    """Runs a coroutine for the rest of the test, which fails if it crashes."""
    tasks = []
    yield lambda coroutine: tasks.append(asyncio.create_task(coroutine)) or tasks[-1]
    for task in tasks:
        if not task.cancel() and not task.cancelled():
            task.result()
    await asyncio.gather(*tasks, return_exceptions=True)
