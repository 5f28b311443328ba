"""Static files, each linked at a version that is the hash of its content."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from sniffarr.values import DAY

_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".woff2": "font/woff2",
}
_CSS_URL = re.compile(r'url\("([\w/.-]+)"\)')


@dataclass(frozen=True)
class _Asset:
    content: bytes
    media_type: str
    version: str


class Assets:
    """The files of every `static` folder of the package, held in memory."""

    def __init__(self) -> None:
        self._assets: dict[str, _Asset] = {}
        files = {
            path.relative_to(folder).as_posix(): path
            for folder in Path(__file__).parent.glob("**/static")
            for path in folder.rglob("*")
            if path.suffix in _MEDIA_TYPES
        }
        # Stylesheets come last, since they name the versions of the fonts.
        for name, path in sorted(files.items(), key=lambda file: file[1].suffix == ".css"):
            content = path.read_bytes()
            if path.suffix == ".css":
                content = _CSS_URL.sub(lambda url: f'url("{self.link(url[1])}")', content.decode()).encode()
            version = hashlib.sha256(content).hexdigest()[:12]
            self._assets[name] = _Asset(content, _MEDIA_TYPES[path.suffix], version)

    def link(self, name: str) -> str:
        """Relative to /static/."""
        return f"{name}?v={self._assets[name].version}"

    def answer(self, name: str, request: Request) -> Response:
        if (asset := self._assets.get(name)) is None:
            return PlainTextResponse("Not Found", 404)
        pinned = request.query_params.get("v") == asset.version
        etag = f'"{asset.version}"'
        caching = f"public, max-age={365 * DAY}, immutable" if pinned else "no-cache"
        headers = {"ETag": etag, "Cache-Control": caching}
        if etag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(asset.content, headers=headers, media_type=asset.media_type)
