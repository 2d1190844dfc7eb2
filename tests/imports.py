"""Sources to import, and what an import leaves in a workspace."""

import html

from blog_topics import tools
from blog_topics.models import Link
from blog_topics.posts import importing
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index
from blog_topics.workspace import POSTS

DAY = "2024-03-01"
TEXT = "Leeks like deep holes and a long wait."
SECRET = "UNSENT words about my family."


def look(blog, *sources, **options):
    known = tools.read_published_topics(blog.workspace)
    return importing.preview(blog.workspace, list(map(str, sources)), known, **options)


def bring(blog, *sources, **options):
    return importing.save(blog.workspace, look(blog, *sources, **options))


def paste(blog, text, **options):
    return importing.preview_paste(
        blog.workspace, text, tools.read_published_topics(blog.workspace), **options
    )


def posts(blog):
    return Folder(blog.workspace, Link(POSTS), Index(None)).posts


def listed(blog):
    return [(post.title, post.date) for post in tools.read_published_topics(blog.workspace)]


def saved(blog):
    return {path: path.read_text(encoding="utf-8") for path in sorted((blog.root / POSTS).glob("*.md"))}


def all_saved(blog):
    return "".join(saved(blog).values())


def item(title, text=TEXT, more="", status="publish", day=DAY, slug=None):
    return (
        f"<item><title>{html.escape(title)}</title><link>https://example.com/{slug or title}</link>"
        f"<content:encoded>{html.escape(text)}</content:encoded><wp:post_date>{day}</wp:post_date>"
        f"<wp:post_type>post</wp:post_type><wp:status>{status}</wp:status>{more}</item>"
    )


def wordpress(*items):
    return f'<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>{"".join(items)}</channel></rss>'


def export(blog, *items):
    return blog.write("../export.xml", wordpress(*items))
