"""Working out, from commits alone, which files a merge changes."""

import json
import posixpath
from collections.abc import Mapping

import msgspec

from store.errors import Problem
from store.git import texts
from store.git.clone import (
    LINK,
    OWN_FILES,
    OWN_FOLDERS,
    SUBMODULE,
    Clone,
    Difference,
    Entry,
    is_delivered,
)

_PRIVATE = (".env", "inbox", "public", ".hookpress", ".locks")


class Change(msgspec.Struct):
    base: Entry | None
    """The file as both sides last knew it."""
    theirs: Entry | None
    moved_from: str = ""
    """Where we have the article that an editor moved here."""
    adopted_as: str = ""
    """The sender's id, for Markdown that comes back in the place of its JSON."""


class Plan(msgspec.Struct):
    branch: str
    theirs: str
    rewritten: bool
    """Whether a forced push took commits off the upstream."""
    changes: dict[str, Change]
    dropped: list[str]
    """Files whose text here may be in no commit of the upstream any more."""
    markdown: list[str]
    """Articles' Markdown that the plan expects to find in the work tree."""

    # msgspec's own JSON cannot hold file names that are not UTF-8.
    def encode(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self)).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Plan":
        return msgspec.convert(json.loads(data), cls)


def make_plan(clone: Clone, branch: str, tracking: str, theirs: str) -> Plan:
    head = clone.tip(branch)
    base = clone.ask("merge-base", head, theirs)
    last_shared = clone.ask("merge-base", "--fork-point", tracking, head) or base
    if not last_shared:
        fix = "check `git remote -v`, or run `git pull --no-rebase --allow-unrelated-histories`"
        raise Problem(tracking, "shares no history with this site", fix)
    rewritten = last_shared != base
    incoming = clone.differences(last_shared, theirs)
    if rewritten:
        incoming = _sparing_deliveries(clone, incoming, base, theirs)
    dropped = [name for name, (old, _) in incoming.items() if old and rewritten]
    changes = {name: Change(*difference) for name, difference in incoming.items()}
    local = clone.differences(last_shared, head)
    _refuse_harm(clone, changes, local)
    _follow_moves(clone, changes)
    _undo_adoptions(clone, changes, local)
    markdown = [
        name
        for name, change in changes.items()
        if _is_markdown(clone, name) and (local[name].new if name in local else change.base)
    ]
    return Plan(branch, theirs, rewritten, changes, dropped, markdown)


def _sparing_deliveries(
    clone: Clone, incoming: dict[str, Difference], base: str, theirs: str
) -> dict[str, Difference]:
    """Follow a forced push, but undo no delivery: the sender will not repeat it."""
    # With no commit in common, every file that the remote has counts as an editor's.
    edited = (
        clone.differences(base, theirs)
        if base
        else {name: difference for name, difference in incoming.items() if difference.new}
    )
    followed = {}
    for name, difference in incoming.items():
        was_adopted = _is_markdown(clone, name) and not difference.old
        if not was_adopted and not is_delivered(clone.in_site(name)):
            followed[name] = difference
        elif name in edited:
            followed[name] = edited[name]
    return followed


def is_written(clone: Clone, name: str, change: Change) -> bool:
    """Whether a change reaches the work tree. Secrets, locks and output are never overwritten."""
    entry = change.theirs or change.base
    is_private = clone.in_site(name).split("/")[0].lower() in _PRIVATE
    return not is_private and not (entry and entry.mode == SUBMODULE)


def _refuse_harm(clone: Clone, changes: dict[str, Change], local: dict[str, Difference]) -> None:
    own = set(clone.own(changes))
    for name, change in changes.items():
        if {"", ".", "..", ".git"} & set(name.lower().split("/")):
            raise Problem(name, "the remote has a file of this unsafe name", "remove it there")
        is_link = change.theirs and change.theirs.mode == LINK
        if is_link and clone.in_site(name).lower() in (*OWN_FOLDERS, *OWN_FILES):
            raise Problem(name, "is a symbolic link on the remote", "push the real thing instead")
    others = [
        name for name in changes if name not in own and is_written(clone, name, changes[name])
    ]
    unsaved = clone.status() if others else {}
    for name in others:
        if name in unsaved or (name in local and local[name].new != changes[name].theirs):
            cause = "was changed both here and on the remote, and is not hookpress's to merge"
            raise Problem(name, cause, "commit or discard your change, and run `git pull`")


def _is_markdown(clone: Clone, name: str) -> bool:
    return clone.in_site(name).startswith("content/articles/") and name.endswith(".md")


def _articles(clone: Clone, entries: Mapping[str, Entry | None]) -> dict[str, bytes]:
    """The bytes of those entries that are articles' JSON."""
    return clone.read_blobs(
        {
            name: entry
            for name, entry in entries.items()
            if entry and entry.mode != SUBMODULE
            if clone.in_site(name).startswith("content/articles/") and name.endswith(".json")
        }
    )


def _follow_moves(clone: Clone, changes: dict[str, Change]) -> None:
    """An article's file is known by its id, so our changes follow it to a new name."""
    gone = {name: change.base for name, change in changes.items() if not change.theirs}
    new = {name: change.theirs for name, change in changes.items() if not change.base}
    if not gone or not new:
        return
    old_names = {texts.id_in_json(data): name for name, data in _articles(clone, gone).items()}
    old_names.pop("", None)
    for name, data in _articles(clone, new).items():
        if old_name := old_names.pop(texts.id_in_json(data), ""):
            changes[name].base, changes[name].moved_from = gone[old_name], old_name


def _family(name: str) -> str:
    """What tea.md, tea.de.md and tea.json have in common."""
    folder, file = posixpath.split(name)
    return f"{folder}/{file.split('.')[0]}"


def _undo_adoptions(clone: Clone, changes: dict[str, Change], local: dict[str, Difference]) -> None:
    """Where JSON replaced Markdown that an editor has changed, the Markdown comes back whole."""
    edited = {_family(name) for name in changes if _is_markdown(clone, name)}
    replaced = {
        name: old
        for name, (old, new) in local.items()
        if old and not new and _is_markdown(clone, name) and _family(name) in edited
    }
    if not replaced:
        return
    added = _articles(clone, {name: new for name, (old, new) in local.items() if not old})
    ids = {name: texts.id_in_json(data) for name, data in added.items()}
    for source, text in clone.read_blobs(replaced).items():
        family = _family(source)
        if source != f"{family}.md":
            continue
        for successor, data in added.items():
            if successor == f"{family}.json" or texts.replaces(data, clone.in_site(source), text):
                changes.setdefault(successor, Change(None, None))
                for name, entry in replaced.items():
                    if _family(name) == family:
                        changes.setdefault(name, Change(entry, entry))
                changes[source].adopted_as = ids[successor]
