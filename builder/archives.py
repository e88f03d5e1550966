"""Cuts a list into pages so that a change to one member touches few of them, on any size of site.

A month is one page. A month too full for that becomes an index of its days, and each day is cut
into pages numbered from the oldest. So a back-dated article shifts one day's pages at most.
"""

from itertools import groupby

from builder.catalog import AFTER_ALL, SITEMAP, Catalog, Part
from builder.layout import Layout, part_size

_MONTH = len("2026-01")


def recut(
    catalog: Catalog, layout: Layout, name: str, moved: dict[str, str], archived: bool
) -> tuple[list[str], bool]:
    """Bring a list's parts up to date. Returns the files to render, and whether any came or went.

    `moved` has, for each day with a change, the first sort key that changed.
    """
    old: set[Part] = set()
    new: set[Part] = set()
    files = []
    if not archived:
        old.update(catalog.parts(name))
    else:
        if not catalog.db.execute("SELECT 1 FROM parts WHERE list = ?", [name]).fetchone():
            moved = {day: day for day in catalog.days(name, "")}
        size = part_size(name)
        for month, group in groupby(sorted(moved), key=lambda day: day[:_MONTH]):
            days = list(group)
            whole, index = layout.part(name, month, 1), layout.part(name, month, 0)
            count = catalog.count(name, month, month + AFTER_ALL, size + 1)
            if count <= size:
                old.update(catalog.parts(name, month))
                new.update([whole] if count else [])
                files.append(whole.file)
                continue
            if catalog.part_at(index.file) != index:
                old.update(catalog.parts(name, month))
                new.add(index)
                days = catalog.days(name, month)
            for day in days:
                count = catalog.count(name, day, day + AFTER_ALL)
                pages = [layout.part(name, day, n + 1) for n in range(-(-count // size))]
                earlier = catalog.parts(name, day)
                old.update(earlier)
                new.update(pages)
                first = catalog.count(name, day, moved.get(day, day)) // size
                if len(pages) != len(earlier) and name != SITEMAP:
                    # The month names each page, and the page before links to the next.
                    files.append(index.file)
                    first = max(first - 1, 0)
                files += [page.file for page in pages[first:]]
    gone, came = sorted(old - new), sorted(new - old)
    query = "DELETE FROM parts WHERE list = ? AND period = ? AND number = ?"
    catalog.db.executemany(query, [(name, part.period, part.number) for part in gone])
    rows = [(name, part.period, part.number, part.file) for part in came]
    catalog.db.executemany("INSERT INTO parts VALUES (?, ?, ?, ?)", rows)
    return files + [part.file for part in gone + came], bool(gone or came)
