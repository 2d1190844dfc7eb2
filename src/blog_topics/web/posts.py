"""The routes for the blogger's posts: their list, their subjects, and whether a title repeats one."""

import sys
import zlib
from collections import Counter
from pathlib import PurePosixPath

from flask import Blueprint, request

from blog_topics.errors import UsageProblem
from blog_topics.models import Json, Post, newest_first
from blog_topics.posts.library import is_imported
from blog_topics.privacy import describe
from blog_topics.sources.entries import describe_skipped
from blog_topics.text.messages import say, with_commas
from blog_topics.topics import cards
from blog_topics.web.api import assistant, field, jobs

routes = Blueprint("posts", __name__)


def sendable() -> int:
    """Changes with what a request may hold, which tells the page that a copied one is out of date."""
    posts = [*assistant.published(), *assistant.drafts()]
    return zlib.crc32(ascii([(post.title, post.approved and post.fingerprint) for post in posts]).encode())


@routes.get("/sendable")
def sendable_now() -> Json:
    return {"sendable": sendable()}


@routes.get("/posts")
def posts() -> Json:
    """The newest first, and then the drafts."""
    search, most = request.args.get("search", ""), request.args.get("most", 50, int)
    words, is_own = search.casefold().split(), assistant.blog_state() == "own"
    drafts = newest_first(p for p in assistant.drafts() if all(word in p.title.casefold() for word in words))
    found = newest_first(assistant.published(search, in_text=True)) + drafts
    counts = {"all": len(found), "drafts": len(drafts)}
    counts["withheld"] = sum(post.text_status == "withheld" for post in found)
    if (only := request.args.get("only")) in ("drafts", "withheld"):
        found = drafts if only == "drafts" else [post for post in found if post.text_status == "withheld"]

    def row(post: Post) -> Json:
        is_linked = bool(post.id) and not is_imported(post)
        return {name: getattr(post, name) for name in ("id", "title", "date", "reads", "draft", "mark")} | {
            "approved": bool(post.approved) if post.can_be_approved else None,
            "is_editable": is_own and not is_linked,
            "linked_path": post.path if is_own and is_linked else None,
        }

    whom = with_commas(map(describe, assistant.recipients()))
    return {"posts": list(map(row, found[:most])), "more": len(found[most:]), "counts": counts, "whom": whom}


@routes.post("/approve")
def approve() -> Json:
    assistant.set_approval(field("id", str), field("approved", bool))
    return {}


@routes.post("/approve-all")
def approve_all() -> Json:
    assistant.share(text=field("approved", bool))
    return {}


def _named_post() -> Post:
    """A line of the published list has no id, and is known by its title and date."""
    named = field("post", dict)
    for post in assistant.published():
        if (post.id, post.title, post.date) == (named.get("id"), named.get("title"), named.get("date")):
            return post
    raise UsageProblem("no_such_post")


@routes.post("/correct")
def correct() -> Json:
    text = field("text", str, "").strip() or None
    assistant.correct_post(_named_post(), title=field("title", str), date=field("date", str), text=text)
    return {}


@routes.post("/remove")
def remove() -> Json:
    assistant.remove_post(_named_post())
    return {}


# The linked folder


@routes.get("/link")
def link() -> Json:
    status = assistant.link_status()
    paths = [
        PurePosixPath(post.path) for post in assistant.published() if post.path and not is_imported(post)
    ]
    # A folder that holds only its post's index.md is that post, and no subfolder.
    places = [path.parent if path.stem.split(".")[0] == "index" else path for path in paths]
    folders = Counter(folder for place in places for folder in place.parents[:-1])
    return {
        "folders": [(str(folder), n) for folder, n in sorted(folders.items()) if n < len(paths)],
        "ignore": status.ignore,
        "skipped": describe_skipped(status.skipped),
    }


@routes.post("/leave-out")
def leave_out() -> Json:
    assistant.leave_out(field("path", str))
    return {}


@routes.post("/put-back")
def put_back() -> Json:
    others = [pattern for pattern in assistant.link_status().ignore if pattern != field("pattern", str)]
    assistant.link(None, ignore=["", *others])
    return {}


@routes.post("/unlink")
def unlink() -> Json:
    assistant.unlink()
    return {}


# What has been written


@routes.get("/subjects")
def subjects() -> Json:
    """The largest first, and the posts of the one that is named."""
    found, most = assistant.subjects(sys.maxsize), request.args.get("most", 12, int)
    chosen = [subject for subject in found if subject.name == request.args.get("name")]
    return {
        "subjects": [subject.to_json() for subject in found[:most]],
        "more": len(found[most:]),
        "basis": found[0].basis if found else None,
        "posts": [post.to_json() for subject in chosen for post in subject.posts],
    }


@routes.post("/check")
def check() -> tuple[Json, int]:
    title, offline = field("title", str), field("way", str) != "model"

    def work() -> Json:
        if assistant.blog_state() == "empty":
            return {"answer": "unknown", "verdict": say("page.nothing_to_check"), "quotes": []}
        verdict = assistant.check([title], offline=offline)[0]
        is_unsure = not verdict.reviewed and bool(verdict.nearest or verdict.passages)
        return {
            "answer": "written" if verdict.repeat else "possibly" if is_unsure else "new",
            "verdict": cards.describe_verdict(verdict),
            "quotes": [cards.describe_passage(passage) for passage in verdict.passages],
        }

    return jobs.start("check", work)
