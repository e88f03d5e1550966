"""`hookpress build`: what it touches, and what it does with broken input."""

import os
import pty
import re
import subprocess

import corpus
import pytest
from support import ENVIRONMENT, HOOKPRESS, article, assert_same_tree, tree

TEA = "content/articles/answers/id-tea.json"


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_a_build_rewrites_only_files_whose_bytes_change(site):
    site.store(article("tea"), article("cups"))
    site.run("build")
    before = stamps(site.public)
    assert "Wrote 0 files and removed 0" in site.run("build").stdout
    assert "Wrote 0 files and removed 0" in site.run("build", "--clean").stdout
    site.edit(TEA, faq=[{"q": "New?", "a": "Yes."}])
    site.run("build")
    changed = [path for path, stamp in stamps(site.public).items() if before[path] != stamp]
    assert changed == [site.public / "answers/tea.html"]


def test_an_edit_that_keeps_size_and_time_is_noticed(site):
    site.store(article("tea", title="First"))
    site.run("build")
    file, status = site.root / TEA, (site.root / TEA).stat()
    file.write_text(file.read_text().replace("First", "Other"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    site.run("build")
    assert "<h1>Other</h1>" in site.page("answers/tea.html")


@pytest.mark.parametrize("options", [[], ["--clean"]])
def test_a_broken_file_costs_its_own_page_alone(site, tmp_path, options):
    site.store(article("tea"), article("cups"))
    site.run("build")
    good_file, good_page = (site.root / TEA).read_bytes(), site.page("answers/tea.html")
    site.write(TEA, good_file[:200])
    site.store(article("pots"))
    site.write("templates/custom.css", "p { margin: 0 }")
    for _ in range(2):
        done = site.run("build", *options, check=False)
        assert (done.returncode, done.stderr.count(TEA), "fix:" in done.stderr) == (1, 1, True)
    assert site.page("answers/tea.html") == good_page
    assert site.page(re.search(r'stylesheet" href="/([^"]*)', good_page)[1])
    assert "About pots" in site.page("answers.html")

    site.write(TEA, good_file)
    site.run("build")
    assert_same_tree(tree(site.public), site.clean_build(tmp_path / "clean"))


@pytest.mark.parametrize(
    ("text", "cause"), [("{% if %}", "Expected an expression"), ("{{ page.colour }}", "colour")]
)
def test_a_broken_template_is_named_with_its_line_and_takes_no_page_down(site, text, cause):
    site.store(article("tea"))
    site.run("build")
    before = tree(site.public)
    template = site.write("templates/slots/footer.html", f"<p>\n{text}")
    done = site.run("build", check=False)
    assert (done.returncode, done.stderr.count("templates/slots/footer.html:2")) == (1, 1)
    assert cause in done.stderr
    assert_same_tree(tree(site.public), before)
    template.write_text("<p>Mended</p>")
    site.run("build")
    assert "Mended" in site.page("answers/tea.html")


def test_a_folder_that_is_not_ours_is_refused(site):
    site.write("public/index.html", "Someone's home page")
    done = site.run("build", check=False)
    assert (done.returncode, "move them to static/" in done.stderr) == (1, True)
    assert tree(site.public) == {"index.html": b"Someone's home page"}


def test_workers_and_a_single_process_give_the_same_bytes(site, tmp_path):
    site.store(*corpus.deliveries(320))
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    subprocess.run([*one_core, *HOOKPRESS, "build", "--site", site.root], check=True)
    assert_same_tree(tree(site.public), site.clean_build(tmp_path / "parallel"))


def test_a_long_build_shows_progress_on_a_terminal_alone(site):
    site.store(*corpus.deliveries(1500))
    assert site.run("build").stderr == ""
    ours, terminal = pty.openpty()
    command = [*HOOKPRESS, "build", "--clean", "--site", site.root]
    with subprocess.Popen(command, stderr=terminal, env=ENVIRONMENT | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # how a terminal tells of its end
            while True:
                shown += os.read(ours, 65536)
    assert re.search(rb"Rendering.*\d+/\d+", shown)
