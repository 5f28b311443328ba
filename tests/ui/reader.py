"""Reads pages over HTTP, as a browser without scripts would."""

import httpx2
from selectolax.lexbor import LexborHTMLParser

from tests.support.api import ADMIN_TOKEN


class Page:
    def __init__(self, response):
        self.response = response
        self.status = response.status_code
        self.path = response.url.raw_path.decode()
        self.tree = LexborHTMLParser(response.text)

    def texts(self, selector):
        return [" ".join(node.text(separator=" ").split()) for node in self.tree.css(selector)]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def values(self, selector, attribute):
        return [node.attributes[attribute] for node in self.tree.css(selector)]

    @property
    def releases(self):
        return self.texts(".release .named > a")

    @property
    def titles(self):
        return self.texts(".tile > a > b")


class Reader(httpx2.Client):
    def __init__(self, url):
        super().__init__(base_url=url, trust_env=False, timeout=60, follow_redirects=True)

    def page(self, path, **headers):
        return Page(
            self.get(path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        )

    def fragment(self, path, target):
        return self.page(path, HX_Request="true", HX_Target=target)

    def submit(self, path, **fields):
        return Page(self.post(path, data=fields))

    def sign_in(self, **fields):
        return self.submit("/signin", **{"token": ADMIN_TOKEN, "next": "/connect", **fields})
