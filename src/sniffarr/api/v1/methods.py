"""Which methods a path takes. The router knows only of the first route that matches."""

import re
from collections import defaultdict

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.routing import compile_path


class Methods:
    def __init__(self, app: FastAPI) -> None:
        by_template: defaultdict[str, set[str]] = defaultdict(set)
        for route in iter_route_contexts(app.routes):
            by_template[route.path or ""] |= route.methods or set()
        # As in OpenAPI, /instances/test is not a case of /instances/{id}.
        self._paths: list[tuple[re.Pattern[str], list[str]]] = [
            (compile_path(template)[0], sorted(by_template[template]))
            for template in sorted(by_template, key=lambda template: template.count("{"))
        ]

    def at(self, path: str) -> list[str]:
        """None for an unknown path."""
        return next((methods for pattern, methods in self._paths if pattern.match(path)), [])
