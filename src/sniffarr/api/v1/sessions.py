"""Session tokens: an expiry signed with a key that every replica derives from the admin token."""

import hashlib
import hmac
import re

from pydantic import SecretStr

from sniffarr.values import DAY, Clock

LIFETIME = 14 * DAY

_SESSION = re.compile(r"session\.([0-9]{1,12})\.([0-9a-f]{64})")


class Sessions:
    def __init__(self, token: SecretStr, clock: Clock) -> None:
        # A slow hash, so that a stolen cookie is no cheap way to test guesses at a weak token.
        self._key = hashlib.scrypt(token.get_secret_value().encode(), salt=b"sniffarr", n=1 << 13, r=8, p=1)
        self._clock = clock

    def issue(self) -> tuple[str, int]:
        """A new session token, and when it expires."""
        expires_at = int(self._clock()) + LIFETIME
        return f"session.{expires_at}.{self._signature(expires_at)}", expires_at

    def expiry(self, session: str) -> int | None:
        """When a session of ours ends or ended. None for any other text."""
        parts = _SESSION.fullmatch(session)
        if parts and hmac.compare_digest(parts[2], self._signature(int(parts[1]))):
            return int(parts[1])
        return None

    def _signature(self, expires_at: int) -> str:
        return hmac.new(self._key, b"%d" % expires_at, "sha256").hexdigest()
