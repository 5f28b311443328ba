"""A stand-in for TypeSafe's Jev. It is no model: it looks the catalogue's truth up by the torrent's name."""

from collections.abc import Iterable
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sniffarr.lab.catalogue import RELEASES, LabRelease
from sniffarr.lab.standin import StandIn
from sniffarr.names import hear, read

KEY = "lab-typesafe-key"
TOKENS = 1300
"""What every request is billed."""

_SURE = 0.95

_Json = dict[str, Any]


class JevStandIn(StandIn):
    """`answers` replaces its answer to the question of that name; None leaves the question unanswered."""

    def __init__(self, releases: Iterable[LabRelease] = RELEASES) -> None:
        self.releases = {release.name: release for release in releases}
        self.answers: dict[str, _Json | None] = {}
        self.asked: list[_Json] = []
        super().__init__([Route("/v1/systemone", self._system_one, methods=["POST"])])

    def refusal(self, status: int) -> Response:
        if status == 422:
            return JSONResponse({"detail": [{"loc": ["body"], "msg": "invalid", "type": "value_error"}]}, 422)
        return JSONResponse({"error": "refused"}, status, {"Retry-After": "30"} if status == 429 else None)

    async def _system_one(self, request: Request) -> Response:
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return self.refusal(401)
        body = await request.json()
        if not (body.get("model") and body.get("state") and body.get("questions")):
            return self.refusal(422)
        self.asked.append(body)
        answers = {
            name: self.answers.get(name, self._answer(name, question, body["state"]))
            for name, question in body["questions"].items()
        }
        return JSONResponse(
            {
                "model": "jev-lab",
                "answers": {name: answer for name, answer in answers.items() if answer},
                "usage": {"input_tokens": TOKENS, "output_tokens": 20},
            },
            headers={"x-typesafe-request-id": str(len(self.asked))},
        )

    def _answer(self, name: str, question: _Json, state: _Json) -> _Json:
        if question["type"] == "noul":
            (heard,) = hear(state["name"], (), ["ru"])
            return {"type": "noul", "noul": 0.93 if heard.marker or heard.script_hint else 0.04}
        labels = list(question["criteria"])
        truth = self._truth(name, state)
        # A choice always picks a label, and the last is the one for "none of these".
        choice = truth if truth in labels else labels[-1]
        rest = (1 - _SURE) / max(1, len(labels) - 1)
        probabilities = {label: _SURE if label == choice else rest for label in labels}
        return {"type": "choice", "choice": choice, "confidence": 0.9, "probabilities": probabilities}

    def _truth(self, question: str, state: _Json) -> str | None:
        if question == "source":
            return read(state["name"]).source.label
        if (release := self.releases.get(state["name"])) is None:
            return None
        if question == "kind":
            return release.kind.label
        known = (release.work.year, release.work.votes) if release.work else None
        offered = state["candidates"].items()
        return next((label for label, each in offered if (each["year"], each["votes"]) == known), None)
