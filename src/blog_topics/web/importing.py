"""The routes that bring a blog in. A folder of posts is linked, and all else is previewed, then saved."""

import io
import secrets
import zipfile
from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, current_app, request

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Json
from blog_topics.posts.importing import Preview, Upload
from blog_topics.sources.entries import UnclearColumns, describe_skipped
from blog_topics.text import limits
from blog_topics.text.plain import one_line
from blog_topics.web.api import assistant, field, jobs

routes = Blueprint("importing", __name__)


@routes.post("/source")
def source() -> tuple[Json, int]:
    """An address or a path."""
    where, how = field("where", str).strip(), _how(request.get_json())
    if not where:
        raise UsageProblem("empty")

    def work() -> Json:
        if not assistant.is_linkable(where):
            return _hold(lambda: assistant.preview_import([where], **how))
        assistant.link(where, how["encoding"])
        assistant.drop_sample()
        return {"linked": assistant.link_status().posts}

    return jobs.start("import", work)


@routes.post("/paste")
def paste() -> tuple[Json, int]:
    text = field("text", str)
    return jobs.start("import", lambda: _hold(lambda: assistant.preview_paste(text)))


@routes.post("/upload")
def upload() -> tuple[Json, int]:
    """Those from a folder are named by their paths."""
    request.max_content_length, request.max_form_parts = limits.EXPORT_BYTES, limits.FOLDER_FILES
    files = [Upload(one_line(file.filename or ""), file.read()) for file in request.files.getlist("files")]
    how = _how(request.form.to_dict()) if files else abort(400)
    return jobs.start("import", lambda: _hold(lambda: _read_uploads(files, how)))


def _how(fields: Json) -> dict[str, Any]:
    return {name: field(name, str, "", within=fields) or None for name in ("encoding", "title_column")}


def _read_uploads(files: list[Upload], how: dict[str, Any]) -> Preview:
    if not (folders := [file.name.split("/")[0] for file in files if "/" in file.name]):
        return assistant.preview_import(files, **how)
    # As a zip, a folder is read by the rules for one: its posts are told from the files around them.
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in dict(files).items():
            archive.writestr(name, data)
    try:
        return assistant.preview_import([Upload(f"{folders[0]}.zip", packed.getvalue())], **how)
    except Problem as problem:
        if problem.code != "zipped_posts":
            raise
    # A site's settings and subfolders say which posts are hidden, and only linking reads those.
    if any(file.name.count("/") > 1 or file.name.endswith((".yml", ".yaml", ".toml")) for file in files):
        raise Problem("site_dropped")
    return assistant.preview_import(files, **how)


def _hold(read: Callable[[], Preview]) -> Json:
    """The preview stays here until it is saved, so that a site is fetched only once."""
    try:
        current_app.extensions["preview"] = (secrets.token_hex(4), read())
    except UnclearColumns as problem:
        return {"columns": problem.columns}
    return held_preview()


@routes.get("/preview")
def held_preview() -> Json:
    preview_id, preview = current_app.extensions.get("preview", (None, None))
    extras = preview and {"id": preview_id, "skipped": describe_skipped(preview.skipped)}
    return {"preview": preview and preview.to_json() | extras}


@routes.post("/preview/<any(save, fetch, switch, titles, discard):action>")
def use_preview(action: str) -> tuple[Json, int]:
    """`edits` are the blogger's corrections, which are made first."""
    preview_id, preview = current_app.extensions.get("preview", (None, None))
    if field("id", str) != preview_id:
        raise Problem("preview_gone")
    edits = field("edits", list, [])

    def work() -> Json:
        for edit in edits:
            number, title, date = edit["number"], edit.get("title"), edit.get("date")
            if (title, date) != (None, None):
                preview.correct(number, title=title, date=date)
            if "ticked" in edit:
                preview.tick(number, edit["ticked"])
        if action == "fetch":
            assistant.fetch_articles(preview)
        elif action == "switch":
            preview.switch()
        elif action == "titles":
            preview.leave_out_texts()
        else:
            saved = (
                assistant.import_posts(preview, drop_sample=bool(preview.new)) if action == "save" else None
            )
            del current_app.extensions["preview"]
            return {"added": saved.added, "texts": saved.texts} if saved else {}
        return held_preview()

    return jobs.start("import", work)


@routes.post("/no-blog")
def no_blog() -> Json:
    assistant.drop_sample()
    return {}
