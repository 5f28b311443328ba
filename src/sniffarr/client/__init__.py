"""Clients of the API, in-process or over the network."""

from sniffarr.client.connection import Connection

__all__ = ["Connection"]
