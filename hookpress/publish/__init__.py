"""Brings a target (a folder, a git branch, a bucket, a command) up to date with public/."""

from hookpress.publish.local import pending_changes

__all__ = ["pending_changes"]
