"""The sample site with covers and a Markdown article, and a browser that stays on loopback."""

import io
import shutil
from urllib.parse import unquote, urlsplit

import extruct
import feedparser
import lxml.etree
import lxml.html
from PIL import Image, ImageDraw
from support import ROOT, SiteFolder, missing
from usp.tree import sitemap_from_str

LANGUAGES = {"en": "", "ja": "/ja", "ar": "/ar"}
KINDS = {
    "home": "",
    "list": "/guides",
    "archive": "/guides/archive/2026-10",
    "value": "/guides/uji",
    "article": "/guides/uji/matcha",
    "markdown": "/guides/ratios",
}
PAGES = [prefix + path or "/" for prefix in LANGUAGES.values() for path in KINDS.values()]
COLOR_RULES = ("color-contrast", "link-in-text-block")

MARKDOWN = """---
title: {title}
date: 2026-10-20
lastmod: 2026-11-02
author: The tea room
category: Brewing
---
{sentence}[^1] [{title}](/answers/water-temperature)

## {first}

| Tea | Leaf | Water | Temperature | First steep | Second steep | Third steep |
|---|--:|--:|--:|--:|--:|--:|
| Sencha | 4 g | 150 ml | 70 °C | 60 s | 20 s | 45 s |
| Assam | 3 g | 250 ml | 100 °C | 240 s | 300 s | 360 s |

![{first}](pot.png)

> {sentence}

## {second}

{sentence} `grams(250)`

```python
def grams(millilitres: int, strength: float = 1.2) -> float:
    # A comment that is long enough to make this block scroll sideways on the screen of a phone.
    return round(millilitres * strength / 100, 1) or print("no water")
```

### {first}

1. {sentence}
2. {sentence}

[^1]: {sentence}
"""
TEXTS = {
    "": ("Leaf to water", "Weigh the leaf, since a spoon misleads.", "By the cup", "In code"),
    ".ja": ("茶葉と湯の割合", "**注意：**茶葉は重さで量ります。", "一杯あたり", "コードで"),
    ".ar": ("نسبة الورق إلى الماء", "زِن الأوراق، فالملعقة تخدع.", "لكل فنجان", "بالبرمجة"),
}


def encoded(image, kind="JPEG", **options):
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


def hills(width=1600, height=900):
    image = Image.new("RGB", (width, height), "#f3ead3")
    draw = ImageDraw.Draw(image)
    for step, color in enumerate(("#b7cf9a", "#7fae72", "#4c8757", "#2f6b45")):
        left, top = width * (-0.5, 0.2)[step % 2], height * (0.3 + 0.15 * step)
        draw.ellipse((left, top, left + 1.3 * width, top + 1.5 * height), color)
    return image


def sample_site(folder, settings=""):
    site = SiteFolder(folder)
    shutil.copytree(ROOT / "content", site.root / "content")
    site.write("hookpress.toml", settings + (ROOT / "hookpress.toml").read_text())
    site.write("content/media/hills.jpg", encoded(hills()))
    for name in ("guides/uji/matcha", "guides/cold-brew"):
        file = f"content/articles/{name}.json"
        site.write(file, site.json(file) | {"local": {"cover": "media/hills.jpg"}})
    site.write("content/articles/guides/pot.png", encoded(hills(800, 300), "PNG"))
    for suffix, words in TEXTS.items():
        fields = dict(zip(("title", "sentence", "first", "second"), words, strict=True))
        site.write(f"content/articles/guides/ratios{suffix}.md", MARKDOWN.format(**fields))
    return site


def file_at(site, url):
    """The file of public/ that a host gives for a URL, on a site with no subpath."""
    name = unquote(urlsplit(url).path)[1:] or "index"
    page = site.public / f"{name}.html"
    return page if page.is_file() else site.public / name


def parsed(site, url):
    return lxml.html.fromstring(file_at(site, url).read_text())


def tool(name):
    path = ROOT / "tests/tools/node_modules" / name
    return path if path.exists() else missing(name)


class Tab:
    """A browser page that may reach one loopback server. `elsewhere` lists what else it tried."""

    def __init__(self, browser, server, **options):
        self.origin, self.elsewhere, self.errors = server.url, [], []
        self.page = browser.new_page(**options)
        self.page.route(lambda url: not url.startswith(f"{self.origin}/"), self._refuse)
        self.page.on("pageerror", lambda error: self.errors.append(error.message))

    def _refuse(self, route):
        self.elsewhere.append(route.request.url)
        route.abort()

    def open(self, path):
        self.page.goto(self.origin + path)
        return self.page

    def violations(self, *rules):
        """What axe finds, in light and in dark. With no rules named, all its default ones run."""
        self.page.evaluate(tool("axe-core/axe.min.js").read_text())
        found = []
        # Only colours differ between the two.
        for scheme, chosen in (("light", rules), ("dark", rules or COLOR_RULES)):
            self.page.emulate_media(color_scheme=scheme)
            options = {"resultTypes": ["violations"]} | ({"runOnly": chosen} if chosen else {})
            result = self.page.evaluate("async (o) => (await axe.run(o)).violations", options)
            found += [(scheme, v["id"], node["html"]) for v in result for node in v["nodes"]]
        return found

    def overflow(self):
        """Pixels by which the page is wider than a window of 320."""
        self.page.set_viewport_size({"width": 320, "height": 640})
        return self.page.evaluate("document.documentElement.scrollWidth - 320")


def graph(site, url):
    """A page's JSON-LD as extruct reads it, by type."""
    (data,) = extruct.extract(file_at(site, url).read_text(), syntaxes=["json-ld"])["json-ld"]
    return {node["@type"]: node for node in data["@graph"]}


def open_graph(site, url):
    (data,) = extruct.extract(file_at(site, url).read_text(), syntaxes=["opengraph"])["opengraph"]
    return dict(data["properties"])


def feed(site, name):
    result = feedparser.parse((site.public / name).read_bytes(), sanitize_html=False)
    assert not result.bozo, result.bozo_exception
    return result


def sitemap(site, name="sitemap.xml", base_url="https://example.com"):
    """Each URL that ultimate-sitemap-parser finds through the index, with its date."""
    index = lxml.etree.parse(site.public / name)
    shards = [loc.text.removeprefix(f"{base_url}/") for loc in index.iter("{*}loc")]
    pages = [p for shard in shards for p in sitemap_from_str(site.page(shard)).all_pages()]
    dates = {page.url: page.last_modified for page in pages}
    assert len(dates) == len(pages)
    return dates
