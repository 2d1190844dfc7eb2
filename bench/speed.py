"""Time, CPU time and memory of whole commands, as ratios to `python -c "import openai"` in the same run.

    python bench/speed.py [TITLES] [--posts FOLDER] [--only WORDS] [--rounds N]

TITLES is a text file of 100,000 titles, gzipped or not. Without one, they are made up.
FOLDER is a blog's posts. It is linked as it is, and copied ten times over.
The imports read a made-up WordPress export, whose posts have about 2,500 characters in 16 blocks each.
The loopback site has such posts too, with a sitemap and a feed of the latest 20 summaries.
"""

import argparse
import compileall
import gzip
import html
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from cases import BENCH, INVENTED, load

ROUNDS = 7
LARGEST = 100_000
MENU, SITE = "Open and close the menu", "Import 500 pages from a loopback site"
TARGETS = {MENU: 0.5, SITE: 40}  # the highest ratios that are acceptable


def titles_from(file):
    if file:
        data = file.read_bytes()
        return (gzip.decompress(data) if file.suffix == ".gz" else data).decode("utf-8").splitlines()
    pool = [title for lines in load(INVENTED)[0].values() for title in lines]
    chance = random.Random(0)
    return ["，".join(chance.sample(pool, 3)) for _ in range(LARGEST)]


def measure(command, typed):
    """Seconds, and where the system tells, seconds of CPU and peak megabytes."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "BLOG_TOPICS_"))}
    started = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment)
    process.stdin.write(typed)
    process.stdin.close()
    if hasattr(os, "wait4"):
        _, status, usage = os.wait4(process.pid, 0)
        cpu = usage.ru_utime + usage.ru_stime
        megabytes = usage.ru_maxrss / 1024 ** (2 if sys.platform == "darwin" else 1)
    else:
        status, cpu, megabytes = process.wait(), 0, 0
    if status:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - started, cpu, megabytes


def measure_program(titles, words, typed=b"", texts=0):
    """In a new workspace each time, so that no cache or history helps."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(BENCH.parent / "notes", Path(folder, "notes"))
        Path(folder, "data").mkdir()
        Path(folder, "data/published-topics.md").write_text(
            "".join(f"- {t}\n" for t in titles), encoding="utf-8"
        )
        result = measure([sys.executable, BENCH.parent / "src/main.py", "--workspace", folder, *words], typed)
        if (saved := len(list(Path(folder).glob("data/posts/*.md")))) < texts:
            sys.exit(f"Only {saved} of {texts} texts were saved: {words}")
        return result


def paragraph(titles, chance):
    first, second, *rest = map(html.escape, chance.sample(titles, 3))
    return (
        f'<p><strong>{first}</strong>。<a href="https://example.com/">{second}</a>。{"。".join(rest)}。</p>'
    )


def wordpress_export(file, titles, count):
    chance = random.Random(0)

    def block():
        return f"<!-- wp:paragraph -->\n{paragraph(titles, chance)}\n<!-- /wp:paragraph -->\n\n"

    with file.open("w", encoding="utf-8") as export:
        export.write('<rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="content"><channel>')
        for number in range(count):
            export.write(
                f"<item><title>{html.escape(chance.choice(titles))} {number}</title>"
                f"<link>https://example.com/{number}</link><wp:post_type>post</wp:post_type>"
                f"<wp:status>publish</wp:status><wp:post_date>{2000 + number % 25}-03-01</wp:post_date>"
                f"<content:encoded><![CDATA[{''.join(block() for _ in range(16))}]]></content:encoded></item>"
            )
        export.write("</channel></rss>")


def import_job(titles, scratch, count):
    file = scratch / f"export-{count}.xml"
    if not file.exists():
        wordpress_export(file, titles, count)
    return measure_program([], ["import", file, "--yes"])


def write_site(folder, titles, count):
    chance = random.Random(0)
    names = [f"{html.escape(chance.choice(titles))} {number}" for number in range(count)]
    menu = "".join(f'<li><a href="/posts/{n}/">{name}</a></li>' for n, name in enumerate(names[:50]))
    item = "<item><title>{1}</title><link>/posts/{0}/</link><description>{1}</description></item>"
    items = "".join(item.format(*post) for post in enumerate(names[:20]))
    urls = "".join(f"<url><loc>/posts/{number}/</loc></url>" for number in range(count))
    files = {
        "index.html": '<link rel="alternate" type="application/rss+xml" href="/index.xml">',
        "index.xml": f'<rss version="2.0"><channel><link>/</link>{items}</channel></rss>',
        "sitemap.xml": f"<urlset>{urls}</urlset>",
    }
    for number, name in enumerate(names):
        text = "".join(paragraph(titles, chance) for _ in range(16))
        files[f"posts/{number}/index.html"] = (
            f'<html><head><meta charset="utf-8"><title>{name} | Blog</title></head><body><article>'
            f'<h1>{name}</h1><time datetime="{2000 + number % 25}-03-01"></time>{text}</article>'
            f"<aside><ul>{menu}</ul></aside></body></html>"
        )
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def site_job(titles, scratch, count):
    folder = scratch / "served"
    if not folder.exists():
        write_site(folder, titles, count)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        result = measure_program(
            [], ["import", f"http://127.0.0.1:{server.server_port}/", "--yes"], texts=count
        )
        server.shutdown()
    return result


def linked_jobs(posts, scratch, copies):
    """Each copy of a post gets a title of its own, or they would count as one."""
    site, workspace = scratch / f"site-{copies}", scratch / f"workspace-{copies}"
    for copy in range(copies):
        for path in shutil.copytree(posts, site / str(copy)).rglob("*.md"):
            path.write_bytes(
                re.sub(
                    rb"(?m)^title: *[\"']?",
                    rb"\g<0>" + b"abcdefghij"[copy : copy + 1] + b" ",
                    path.read_bytes(),
                    count=1,
                )
            )
    program = [sys.executable, BENCH.parent / "src/main.py", "--workspace", workspace]

    def first_link():
        shutil.rmtree(workspace, ignore_errors=True)
        return measure([*program, "link", site], b"")

    size = f"{len(list(site.rglob('*.md'))):,} posts"
    return {
        f"First link, {size}": first_link,
        f"First offline run, {size}": lambda: measure([*program, "generate"], b""),
        f"Offline run with a direction, {size}": lambda: measure([*program, "generate", "统计"], b""),
        f"The menu, {size}": lambda: measure(program, b"0\n"),
        f"Adopt a topic, {size}": lambda: measure([*program, "adopt", "1"], b""),
        f"The menu with a queue, {size}": lambda: measure(program, b"0\n"),
    }


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("titles", nargs="?", type=Path)
    parser.add_argument("--posts", type=Path)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--only", default="", help="run only the jobs with these words in their name")
    given = parser.parse_args()
    # As on any second start, even where the shell forbids Python to keep bytecode.
    compileall.compile_dir(BENCH.parent / "src", quiet=1)
    titles = titles_from(given.titles)
    check = ["check", "--offline", f"再谈{titles[5]}"]
    jobs = {
        "`import openai`": lambda: measure([sys.executable, "-c", "import openai"], b""),
        MENU: lambda: measure_program(titles[:1000], [], b"0\n"),
        "Offline run, 1,000 titles": lambda: measure_program(titles[:1000], ["generate", "AI 工具"]),
        "Offline run with no direction, 1,000 titles": lambda: measure_program(titles[:1000], ["generate"]),
        "`check --offline`, 10,000 titles": lambda: measure_program(titles[:10_000], check),
        f"`check --offline`, {len(titles):,} titles": lambda: measure_program(titles, check),
        "Import 1,500 posts with their text": lambda: import_job(titles, scratch, 1500),
        "Import 15,000 posts with their text": lambda: import_job(titles, scratch, 15_000),
        SITE: lambda: site_job(titles, scratch, 500),
    }
    for copies in (1, 10) if given.posts else ():
        jobs |= linked_jobs(given.posts, scratch, copies)
    jobs = {name: job for name, job in jobs.items() if given.only in name or "openai" in name}
    # Round by round, so that a busy moment on the machine falls on every job alike.
    rounds = [[job() for job in jobs.values()] for _ in range(given.rounds)]
    results = [
        [statistics.median(figures) for figures in zip(*job, strict=True)]
        for job in zip(*rounds, strict=True)
    ]
    base_seconds, base_cpu, _ = results[0]
    print("| Job | Seconds | Ratio | CPU ratio | Peak MB | Target |\n|---|---|---|---|---|---|")
    for name, (seconds, cpu, megabytes) in zip(jobs, results, strict=True):
        cpu_ratio = f"{cpu / base_cpu:.2f}" if base_cpu else "–"
        ratio = seconds / base_seconds
        peak, target = round(megabytes) or "–", TARGETS.get(name, "–")
        print(f"| {name} | {seconds:.2f} | {ratio:.2f} | {cpu_ratio} | {peak} | {target} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
