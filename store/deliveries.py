"""What a delivered article does to the file on disk: repeats, updates, conflicts and unpublishing.

docs/protocol.md has these rules as a table.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec

from store import limits, sources
from store.content import Content, Stored
from store.documents import Document, checked, convert, version_of
from store.model import Article, Bookkeeping, Json, Kind
from store.settings import Settings

_TEXT_FIELDS = ("copy", "translations", "lang", "langs", "category")
_KEPT_VERSIONS = 50

Verdict = Literal["late", "accept", "keep edit", "conflict"]


@dataclass
class Delivery:
    """An article or value as it arrived."""

    document: Document
    fields: Json
    at: str
    fingerprint: str
    version: str

    @classmethod
    def of(
        cls,
        id_: str,
        at: str,
        given: Json,
        settings: Settings,
        kind: Kind,
        *,
        removal: bool = False,
    ) -> "Delivery":
        """Raises Invalid."""
        fields = {key: value for key, value in given.items() if key not in ("local", "hookpress")}
        article = convert(fields, Article)
        article.hookpress = Bookkeeping(unpublished=removal)
        document = checked(".json", kind, article, settings)
        version = version_of(fields)
        identity = f"{id_} {removal} {version} {document.address}".encode()
        return cls(document, fields, at, hashlib.sha256(identity).hexdigest()[:16], version)

    @property
    def moment(self) -> tuple[str, int]:
        return self.at, self.document.article.rev

    def is_late(self, record: Bookkeeping) -> bool:
        """Whether it is a repeat, or older than the last delivery."""
        last = record.delivered_at, record.delivered_rev
        return self.moment < last or self.fingerprint in record.deliveries

    def recorded(self, earlier: Bookkeeping) -> Bookkeeping:
        """A copy of the bookkeeping, with this as its last delivery."""
        record = msgspec.structs.replace(earlier)
        if self.moment >= (record.delivered_at, record.delivered_rev):
            is_tie = self.moment == (record.delivered_at, record.delivered_rev)
            tied = record.deliveries[-_KEPT_VERSIONS:] if is_tie else []
            record.deliveries = [*tied, self.fingerprint]
            record.delivered_at, record.delivered_rev = self.moment
        return record


def find(content: Content, delivery: Delivery) -> tuple[str, Stored | None]:
    """The JSON file for a delivery, and what is stored of its article now."""
    document = delivery.document
    found = content.with_id(document.article.id)
    if not found:
        return content.place(document, content.names_for(document))
    stored = found[0]
    if not stored.document.is_markdown:
        return stored.document.name, stored
    # Beside the Markdown, where the text's relative links to images still work.
    beside = sources.unit_of(stored.document.name).removesuffix(".md") + ".json"
    name, already = content.place(document, [beside, *content.names_for(document)])
    return name, already or stored


def judge(delivery: Delivery, stored: Stored | None) -> Verdict:
    if not stored:
        return "accept"
    record, based_on = stored.record, delivery.fields.get("basedOn")
    if delivery.is_late(record):
        return "late"
    if stored.document.article.local.frozen:
        return "conflict"
    if not stored.has_text or delivery.version == stored.version or based_on == stored.version:
        return "accept"
    # An earlier version means that a reply of ours was lost.
    if not stored.is_edited and (not based_on or based_on in record.earlier_versions):
        return "accept"
    if record.unpublished:
        return "keep edit" if stored.is_edited else "accept"
    return "conflict"


def holder_of_address(content: Content, delivery: Delivery, stored: Stored | None) -> str | None:
    """What keeps a delivery from its address: a setting, or a page that the site wrote."""
    address = delivery.document.address
    if content.site.working_settings().is_reserved(address):
        return "the `reserved` or `assets` setting"
    own = sources.unit_of(stored.document.name) if stored else None
    for unit in content.index.own_pages_at(address):
        if unit != own and not _is_replaced_by(content, unit, stored):
            return unit
    return None


def _is_replaced_by(content: Content, unit: str, stored: Stored | None) -> bool:
    return bool(stored and unit in content.index.units_with_id(stored.document.article.id))


def apply(
    content: Content,
    delivery: Delivery,
    name: str,
    stored: Stored | None,
    *,
    keep_edit: bool = False,
    believed: Sequence[str] = (),
) -> None:
    """Store a delivery as a live article. With `keep_edit`, the stored text stays."""
    record = delivery.recorded(stored.record if stored else Bookkeeping())
    fields, address = dict(delivery.fields), delivery.document.address
    record.first_delivered_at = record.first_delivered_at or delivery.at
    if not stored or stored.document.address != address or record.unpublished:
        record.claimed_at = delivery.at
    record.unpublished, record.redirect_to = False, ""
    if stored:
        chain = [] if stored.is_edited else record.earlier_versions
        chain = [*chain, *believed, stored.version] if stored.has_text and not keep_edit else []
        chain = [version for version in dict.fromkeys(chain) if version != delivery.version]
        record.earlier_versions = chain[-_KEPT_VERSIONS:]
        record.former_paths = _formers(record, stored.document.address, address)
    record.version = delivery.version

    if stored and stored.document.is_markdown:
        if keep_edit:
            return content.mark(stored, stored.document.article.id, record)
        record.claimed_at = delivery.at
        local = msgspec.to_builtins(stored.document.article.local)
        local.pop("maintenance", None)  # this update is the answer to it
        fields |= {"local": local} if local else {}
    elif stored:
        if keep_edit:
            fields = _with_text(fields, stored.fields)
        elif stored.is_edited and stored.version != delivery.version:
            content.keep_replaced(stored.files)
        fields |= {"local": stored.fields["local"]} if "local" in stored.fields else {}
    content.save(name, fields, record, stored)
    if stored and stored.document.is_markdown:
        content.remove(stored)
    return None


def take(content: Content, delivery: Delivery, name: str, stored: Stored | None) -> None:
    """Store a delivery that met a conflict, as the owner now asks."""
    if stored and not stored.document.is_markdown and delivery.is_late(stored.record):
        # The sender has moved on, so only the text is taken, as if the owner had typed it.
        content.keep_replaced(stored.files)
        content.save(name, _with_text(stored.fields, delivery.fields), stored.record, stored)
        return
    # The sender heard no new version, so its next update may be based on any of these.
    believed = [stored.record.version, delivery.fields.get("basedOn")] if stored else []
    apply(content, delivery, name, stored, believed=[v for v in believed if v and type(v) is str])


def _with_text(fields: Json, source: Json) -> Json:
    others = {key: value for key, value in fields.items() if key not in _TEXT_FIELDS}
    return others | {key: source[key] for key in _TEXT_FIELDS if key in source}


def finish_adoption(content: Content, stored: Stored) -> None:
    """Remove Markdown that a crash left beside the JSON that replaces it."""
    markdown = stored.document.name.removesuffix(".json") + ".md"
    if stored.record.external_id and not stored.document.is_markdown:
        left = content.load(markdown)
        if left and left.document.article.id == stored.document.article.id:
            content.remove(left)


def unpublish(content: Content, delivery: Delivery, name: str, stored: Stored | None) -> None:
    """Mark the file. With none, leave a marker, so that a late publish revives nothing."""
    record = delivery.recorded(stored.record if stored else Bookkeeping())
    target = delivery.fields.get("redirectTo")
    record.unpublished = True
    record.redirect_to = target.strip()[: limits.PATH_CHARACTERS] if isinstance(target, str) else ""
    if not stored:
        content.save(name, delivery.fields, record, None)
        return
    # The sender may have dropped the update that moved it, and still link to the new path.
    record.former_paths = _formers(record, delivery.document.address, stored.document.address)
    content.mark(stored, stored.document.article.id, record)


def _formers(record: Bookkeeping, former: str, current: str) -> list[str]:
    return [path for path in dict.fromkeys([*record.former_paths, former]) if path != current]
