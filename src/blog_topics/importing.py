"""Bring an existing archive into the published list: look first, then add."""

import re
from dataclasses import dataclass
from pathlib import Path

from blog_topics import sample, tools
from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem
from blog_topics.importers import read_archive
from blog_topics.importers.harvest import Harvest
from blog_topics.messages import say
from blog_topics.records import Post
from blog_topics.workspace import typed_path


@dataclass
class Preview:
    path: Path
    encoding: str | None
    new: list[Post]
    harvest: Harvest
    sample_files: list[str]  # still exactly as shipped, so they can be offered for removal


def preview(assistant: Assistant, typed: str | None, encoding: str | None) -> Preview:
    """Read the archive, or with no path the one imported last. Writes nothing."""
    if not typed:
        remembered = assistant.memory.last_import()
        if not remembered:
            raise UsageProblem("no_import_path")
        typed, encoding = remembered[0], encoding or remembered[1]
    if re.match(r"https?://", typed):
        raise UsageProblem("import_url")
    path = typed_path(typed)
    with assistant.reporter.working(say("progress.importing", path=path)):
        harvest = read_archive(path, encoding, assistant.reporter)
    if not harvest.found and not harvest.skipped:
        raise Problem("nothing_to_import", file=path)

    listed = {tools.listed_as(post.title) for post in tools.read_published_topics(assistant.workspace)}
    new: dict[str, Post] = {}
    for source, post in harvest.found:
        key = tools.listed_as(post.title)
        if key in listed or key in new:
            harvest.skip(source, say("reason.listed" if key in listed else "reason.twice"))
        else:
            new[key] = post
    return Preview(path, encoding, list(new.values()), harvest, sample.untouched_files(assistant.workspace))


def add(assistant: Assistant, found: Preview, *, drop_sample: bool) -> int:
    """Returns how many posts were added."""
    if drop_sample:
        sample.drop(assistant.workspace)
    added = tools.add_published(assistant.workspace, found.new) if found.new else []
    if found.harvest.found:
        try:
            assistant.memory.remember_import(str(found.path), found.encoding)
        except Problem as problem:
            assistant.reporter.warn(str(problem))  # the posts are in, which is what was asked for
    return len(added)
