"""Reads a folder of posts as the library does, with no command around it."""

from pathlib import Path

from blog_topics.models import Link
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index

SAMPLES = Path(__file__).parent / "samples"


def open_folder(blog, path, **options):
    return Folder(blog.workspace, Link(str(path), **options), Index(blog.workspace))


def read_site(blog, files, linked="", **options):
    """Write the files beside the workspace, and read their folder or a subfolder of it."""
    for name, content in files.items():
        blog.write(f"../site/{name}", content)
    return open_folder(blog, blog.root.parent / "site" / linked, **options)


def titles(posts):
    return sorted(post.title for post in posts)


def sendable(folder):
    """All that could reach a request once the blogger has approved all their posts."""
    approved = [post for post in folder.posts if not (post.mark or post.may_be_hidden)]
    return str([*titles(folder.posts), *((post.text, post.summary, post.promises) for post in approved)])
