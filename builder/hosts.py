"""Each host's own files: redirect rules, headers and clean URLs."""

from store.settings import Settings


def host_files(settings: Settings, redirects: list[tuple[str, str]]) -> dict[str, bytes]:
    """The files of public/ that `settings.host` needs, by name.

    `redirects` pairs an address with its target: a percent-encoded root-relative link or URL.
    """
    lines = (f"{settings.href(source)} {target} 301\n" for source, target in redirects)
    return {"_redirects": "".join(lines).encode()}
