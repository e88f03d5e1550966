"""What one file becomes when both an editor and this machine have changed it.

Text is never mixed: the editor's wins whole. But what hookpress notes about an article, and the
owner's switches, are no part of its text, and a change to one must not undo the other.
"""

import json
import re
from typing import Any, NamedTuple

from store.model import Json

_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---[ \t]*(\r?\n)(.*?)^---[ \t]*\r?$", re.S | re.M)
_ID_LINE = re.compile(rb"^id:.*\n", re.M)


class Outcome(NamedTuple):
    data: bytes
    lost: bool
    """Whether something of ours is missing from it."""


def same(one: bytes | None, other: bytes | None) -> bool:
    """Equal but for line ends, which git may convert."""
    if one is None or other is None:
        return one is other
    return one == other or one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")


def combine(name: str, base: bytes | None, ours: bytes, theirs: bytes) -> Outcome:
    if name.startswith("content/articles/") and base is not None:
        if name.endswith(".json"):
            return _combine_json(base, ours, theirs)
        if name.endswith(".md"):
            return _combine_markdown(base, ours, theirs)
    return Outcome(theirs, lost=True)


def _object(data: bytes) -> Json:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _table(article: Json, key: str) -> Json:
    value = article.get(key)
    return value if isinstance(value, dict) else {}


def id_in_json(data: bytes) -> str:
    return str(_object(data).get("id", ""))


def _combine_json(*versions: bytes) -> Outcome:
    base, ours, theirs = articles = [_object(data) for data in versions]
    if not ours.get("id") or ours["id"] != theirs.get("id"):
        return Outcome(versions[2], lost=True)
    base_text, our_text, their_text = (
        {key: value for key, value in article.items() if key not in ("hookpress", "local")}
        for article in articles
    )
    merged = dict(ours if their_text == base_text else theirs)
    lost = their_text != base_text and our_text not in (base_text, their_text)
    switches = _by_key(_table(base, "local"), _table(theirs, "local"), _table(ours, "local"))
    lost |= switches != _by_key(
        _table(base, "local"), _table(ours, "local"), _table(theirs, "local")
    )
    notes = _by_key(*(_table(article, "hookpress") for article in articles))
    for key, table in (("local", switches), ("hookpress", notes)):
        if table != _table(merged, key):
            merged[key] = table
    if merged == theirs:
        return Outcome(versions[2], lost)
    text = json.dumps(merged, ensure_ascii=False, indent=2) + "\n"
    return Outcome(text.encode(errors="backslashreplace"), lost)


def _by_key(base: Json, winner: Json, other: Json) -> Json:
    """Take each key from the side that changed it, or from the winner if both did."""
    merged: dict[str, Any] = {}
    for key in {**winner, **other}:
        side = winner if winner.get(key) != base.get(key) else other
        if key in side:
            merged[key] = side[key]
    return merged


def _id_line(markdown: bytes) -> bytes:
    front = _FRONT_MATTER.match(markdown)
    line = front and _ID_LINE.search(front[2])
    return line[0] if line else b""


def _combine_markdown(base: bytes, ours: bytes, theirs: bytes) -> Outcome:
    line = _id_line(ours)
    if not line or _id_line(base):
        return Outcome(theirs, lost=True)
    return Outcome(_with_line(theirs, line), lost=not same(ours.replace(line, b"", 1), base))


def with_id(markdown: bytes, article_id: str) -> bytes:
    return _with_line(markdown, f"id: {json.dumps(article_id)}".encode())


def _with_line(markdown: bytes, line: bytes) -> bytes:
    front = _FRONT_MATTER.match(markdown)
    if not front or _id_line(markdown):
        return markdown
    return markdown[: front.end(2)] + line.rstrip() + front[1] + markdown[front.end(2) :]


def replaces(article: bytes, name: str, markdown: bytes) -> bool:
    """Whether an article's JSON took the place of this Markdown file."""
    fields = _object(article)
    if (line := _id_line(markdown)) and line[3:].strip(b" \"'\r\n") == str(
        fields.get("id")
    ).encode():
        return True
    external_id = str(_table(fields, "hookpress").get("externalId", ""))
    return bool(external_id) and f"/{name}".removesuffix(".md").endswith(
        "/" + external_id.strip("/").removesuffix(".md")
    )
