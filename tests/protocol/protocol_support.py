"""What the protocol's tests share."""

import io

from PIL import Image
from support import body, eventually


def file_of(slug):
    return f"content/articles/answers/{slug}.json"


def export(server, **request):
    return server.deliver(body("site.export", export={"what": "articles", **request}))


def reread(server, path):
    """The article at a path, or None."""
    return next(iter(export(server, paths=[path], limit=1)["items"]), None)


def refusal(server, message):
    reply = server.post(message)
    return reply.status, reply.json.get("error")


def set_local(site, name, **switches):
    site.write(name, site.json(name) | {"local": switches})


def shows(server, path, text):
    """Wait until a page has a text, and return the page."""
    return eventually(lambda: text in (page := server.get(path).text) and page)


def kept(site, tray, text):
    """Whether a file in a tray of inbox/ holds a text."""
    return any(text in path.read_text() for path in site.inbox(tray))


def png():
    data = io.BytesIO()
    Image.new("RGB", (8, 6), "green").save(data, "PNG")
    return data.getvalue()
