"""The two webhooks' signatures, checked on the raw bytes before anything is parsed."""

import hashlib
import hmac
import re

from receiver.messages import Refusal

TOLERANCE_SECONDS = 300


def sign(secret: str, body: bytes, timestamp: str | None = None) -> str:
    """Deliveries sign a timestamp too; alerts sign the body alone."""
    mac = hmac.new(secret.encode(), digestmod=hashlib.sha256)
    if timestamp is not None:
        mac.update(f"{timestamp}.".encode())
    mac.update(body)
    return f"sha256={mac.hexdigest()}"


def verify(secret: str, body: bytes, signature: str, timestamp: str | None = None) -> None:
    if timestamp is not None and not re.fullmatch("[0-9]{1,15}", timestamp):
        raise Refusal(401, "bad_signature", "X-AutoPSEO-Timestamp is missing, or is not digits")
    if not hmac.compare_digest(sign(secret, body, timestamp).encode(), signature.lower().encode()):
        raise Refusal(401, "bad_signature", "X-AutoPSEO-Signature does not match the site's secret")


def verify_time(timestamp: str, now: float) -> None:
    """The signature was good, so the fault may be our clock's. A 503 has the sender try again."""
    if abs(gap := now - int(timestamp)) > TOLERANCE_SECONDS:
        detail = (
            f"X-AutoPSEO-Timestamp is {abs(gap):.0f} s from this server's clock; check that clock"
        )
        raise Refusal(503, "bad_timestamp", detail)
