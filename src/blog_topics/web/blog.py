"""The routes for the blog: what it covers, whether a title repeats a post, and where its posts come from."""

import sys

from flask import Blueprint, abort, current_app, request

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Json, Verdict
from blog_topics.posts.importing import Preview
from blog_topics.posts.subjects import TITLES_SPLIT
from blog_topics.sources.entries import describe_skipped
from blog_topics.sources.site import is_address
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line, shorten, typed_line
from blog_topics.topics import cards
from blog_topics.web.api import assistant, begin, field, jobs, require_consent
from blog_topics.workspace import typed_path

SUBJECTS_SHOWN = 12
_PREVIEWED = 8

routes = Blueprint("blog", __name__)


@routes.get("/api/subjects")
def subjects() -> Json:
    """The largest first."""
    found = assistant.subjects(sys.maxsize)
    most = max(request.args.get("pages", 1, int), 1) * SUBJECTS_SHOWN
    chosen = [subject for subject in found if subject.name == request.args.get("name")]
    return {
        "subjects": [subject.to_json() for subject in found[:most]],
        "more": len(found[most:]),
        "basis": say(f"page.by_{found[0].basis}", most=TITLES_SPLIT) if found else None,
        "posts": [post.to_json() for subject in chosen for post in subject.posts],
    }


@routes.post("/api/verdict")
def verdict() -> tuple[Json, int]:
    title, offline = field("title", str), field("offline", bool, False)
    if not offline:
        require_consent()
    return begin("check", lambda: describe_verdict(assistant.check([title], offline=offline)[0]))


def describe_verdict(found: Verdict) -> Json:
    has_posts = bool(assistant.read().written)
    return found.to_json() | {
        "has_posts": has_posts,
        "text": cards.describe_verdict(found) if has_posts else say("page.nothing_to_check"),
        "quotes": [cards.describe_passage(passage) for passage in found.passages],
    }


# Bringing posts in


@routes.post("/api/source")
def source() -> tuple[Json, int]:
    """Where the blog is. A folder of posts is linked, and anything else is read for `/api/add`."""
    where, encoding = _typed("where"), field("encoding", str, "") or None
    importer, titles_only = assistant.importer, field("titles_only", bool, False)

    def work() -> Json:
        if not is_address(where) and typed_path(where).is_dir() and not importer.is_export(where):
            return _link(where, encoding)
        found = current_app.extensions["preview"] = importer.preview(where, encoding, titles_only=titles_only)
        return _describe_preview(found) | {"awaits_add": True}

    return begin("import", work)


@routes.post("/api/add")
def add() -> tuple[Json, int]:
    """Add what `/api/source` has read, so that a site is fetched only once."""
    found = current_app.extensions.pop("preview", None) or abort(400)
    return begin("import", lambda: _add(found, drop_sample=False))


@routes.post("/api/import")
def upload() -> Json:
    """The body is the file. It comes once to be looked at and again to be added, so none is kept."""
    request.max_content_length = limits.EXPORT_BYTES
    data, given = request.get_data(), request.args
    name = shorten(one_line(given.get("name", "")), limits.TITLE_CHARS) or "titles.txt"
    encoding, column = given.get("encoding") or None, given.get("title_column") or None
    has_text, adds, drops = (given.get(option) == "true" for option in ("text", "add", "drop_sample"))

    def work() -> Json:
        found = assistant.importer.preview_upload(data, name, encoding, column, titles_only=not has_text)
        return _add(found, drop_sample=drops and bool(found.new)) if adds else _describe_preview(found)

    return jobs.start("import", work).result()


def _add(found: Preview, *, drop_sample: bool) -> Json:
    added = assistant.importer.add(found, drop_sample=drop_sample)
    text = say("page.added_with_text" if found.texts else "page.added", count=added, texts=found.texts)
    return {"added": added, "texts": found.texts, "text": text}


def _describe_preview(found: Preview) -> Json:
    return {
        "new": len(found.new),
        "texts": found.texts,
        "text": say("page.found", new=len(found.new), texts=found.texts, skipped=len(found.archive.skipped)),
        "posts": [post.to_json() for post in found.new[:_PREVIEWED]],
        "skipped": describe_skipped(found.archive.skipped),
        "doubts": found.archive.warnings[:_PREVIEWED],
        "notes": found.notes,
    }


@routes.post("/api/article")
def article() -> Json:
    title, text = typed_line(field("title", str)), field("text", str)

    def work() -> Json:
        assistant.importer.add_article(title, text)
        return {"text": say("page.article_saved", title=title)}

    return jobs.start("import", work).result()


@routes.post("/api/drop-sample")
def drop_the_sample() -> Json:
    assistant.importer.drop_sample()
    return {}


# The linked folder


@routes.get("/api/link")
def link_status() -> Json:
    status = assistant.folder.status()
    skipped = describe_skipped(status.skipped)
    return status.to_json() | {"skipped": skipped, "also_listed": len(status.also_listed)}


@routes.post("/api/link")
def link() -> Json:
    path, encoding, drops = _typed("path"), field("encoding", str, ""), field("drop_sample", bool, False)
    linked = jobs.start("import", lambda: _link(path, encoding or None)).result()
    if drops:
        assistant.importer.drop_sample()
    return linked


def _typed(name: str) -> str:
    if typed := field(name, str).strip():
        return typed
    raise UsageProblem("empty")


def _link(path: str, encoding: str | None) -> Json:
    try:
        assistant.folder.link(path, encoding)
    except Problem as problem:
        raise Problem("link_is_a_file") if problem.code == "link_needs_folder" else problem from None
    status = link_status()
    return status | {"text": say("page.linked", **status)}


@routes.post("/api/leave-out")
def leave_out() -> Json:
    assistant.folder.leave_out(_typed("path"))
    return link_status()


@routes.post("/api/put-back")
def put_back() -> Json:
    """Read again what one `pattern` of the link's `ignore` leaves out."""
    pattern, folder = field("pattern", str), assistant.folder
    folder.link(None, ignore=["", *(other for other in folder.status().ignore if other != pattern)])
    return link_status()


@routes.get("/api/reading")
def reading() -> Json:
    """The posts whose text a yes would send, and those that are held back whatever the answer."""
    return dict(zip(("read", "withheld"), assistant.folder.lists(), strict=True))


@routes.post("/api/unlink")
def unlink() -> Json:
    return {"unlinked": assistant.folder.unlink(), "text": say("done.unlinked")}


@routes.post("/api/unlist")
def unlist() -> Json:
    """Remove the list's lines for posts that the folder has too."""
    if listed := assistant.folder.status().also_listed:
        return {"text": say("done.removed_listed", file=assistant.folder.remove_from_list(listed))}
    return {"text": say("done.unchanged")}
