"""Serves public/ as a static host would: clean URLs, 301s and the 404 page."""

import mimetypes
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import unquote

from werkzeug import Request, Response
from werkzeug.exceptions import HTTPException
from werkzeug.utils import send_file

from builder.hosts import host_files
from builder.refresh import refresh_target
from store.addresses import address_of, file_of, is_under
from store.files import is_inside, is_scratch
from store.settings import Settings
from store.site import Site

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIEnvironment

_TYPES = {".webp": "image/webp", ".avif": "image/avif", ".js": "text/javascript"}


class PublicFiles:
    def __init__(self, site: Site) -> None:
        self.site = site

    def __call__(self, environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        return self.respond(Request(environ))(environ, start)

    def respond(self, request: Request) -> Response:
        settings = self.site.working_settings()
        if request.method not in ("GET", "HEAD"):
            return Response("Method not allowed\n", 405, {"Allow": "GET, HEAD"})
        try:
            response = self._find(request, settings) or self._not_found(request)
        except HTTPException as error:
            response = error.get_response()
        response.headers["X-Content-Type-Options"] = "nosniff"
        # The same pages under a second name would compete with the site's own.
        if settings.staging or request.host.lower().partition(":")[0] != settings.domain:
            response.headers["X-Robots-Tag"] = "noindex"
        return response

    def _find(self, request: Request, settings: Settings) -> Response | None:
        subpath = unquote(settings.subpath)
        if not is_under(request.path, subpath or "/"):
            return _moved(settings.href("/"), request, 302) if request.path == "/" else None
        path = request.path[len(subpath) :]
        name = path[1:]
        if name in host_files(settings, []):
            return None
        is_folder = path.endswith("/")
        for file in [f"{name}index.html"] if is_folder else [f"{name}.html", name]:
            if name and file == name and name.endswith(".html") and name != "404.html":
                break  # a page has one address, which is found below
            if response := self._file(request, file, settings):
                return response
        # Another spelling of a page's address: with a slash, .html or capitals.
        with suppress(ValueError):
            address = address_of(path.removesuffix("index.html").replace("%", "%25"))
            if address != path and self._exists(file_of(address)):
                moved = self._file(request, file_of(address), settings)
                if moved and moved.status_code == 301:
                    return moved
                if moved:
                    moved.close()
                return _moved(settings.href(address), request)
        if self._exists(f"{name}/index.html"):
            return _moved(settings.href(f"{path}/"), request)
        return self._file(request, name, settings)

    def _exists(self, name: str) -> bool:
        path = f"{self.site.public}/{name}"
        if any(not part or is_scratch(part) for part in name.split("/")):
            return False
        return (
            is_inside(self.site.public, name) and not os.path.islink(path) and os.path.isfile(path)
        )

    def _file(self, request: Request, name: str, settings: Settings | None) -> Response | None:
        if not self._exists(name):
            return None
        path = self.site.public / name
        with suppress(FileNotFoundError):  # a build may remove it at any moment
            if name.endswith(".html"):
                # Read whole, so that its length and its bytes are of one and the same file.
                page = path.read_bytes()
                if target := refresh_target(page):
                    return _moved(target, request)
                return Response(page, mimetype="text/html", headers={"Cache-Control": "no-cache"})
            kind = _TYPES.get(path.suffix) or mimetypes.guess_type(name)[0]
            kind = "application/atom+xml" if path.name == "feed.xml" else kind
            kind = kind or "application/octet-stream"
            if settings and name.startswith(f"{settings.assets[1:]}/v/"):
                return send_file(path, request.environ, kind, max_age=365 * 86400)
            if path.suffix in (".xml", ".txt"):
                return Response(path.read_bytes(), mimetype=kind)
            return send_file(path, request.environ, kind)
        return None

    def _not_found(self, request: Request) -> Response:
        response = self._file(request, "404.html", None) or Response("Not found\n")
        response.status_code = 404
        return response


def _moved(target: str, request: Request, status: int = 301) -> Response:
    query = request.query_string.decode("latin-1")
    if query and "?" not in target and "#" not in target and query.isprintable():
        target += f"?{query}"
    return Response(status=status, headers={"Location": target})
