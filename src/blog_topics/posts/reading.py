"""Read all that is known about the blogger at this moment: the library, the notes and the memory."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Literal

from blog_topics import tools
from blog_topics.memory import Memory
from blog_topics.models import Blog, Idea, Link, Run
from blog_topics.posts import leads, queue, sample
from blog_topics.posts.library import Answers, Library, folders_of
from blog_topics.store.preferences import avoided
from blog_topics.text.dates import days_since
from blog_topics.text.messages import say, speaking, with_commas
from blog_topics.text.plain import mentions
from blog_topics.workspace import Workspace

LATELY_DAYS = 90  # for which a note is sent


class Reader:
    """Nothing is kept between calls, so an edit to any file counts at once."""

    def __init__(self, workspace: Workspace, memory: Memory, answers: Answers) -> None:
        self._workspace, self._memory, self._answers = workspace, memory, answers

    def folders(self) -> list[Link]:
        return folders_of(self._workspace, self._memory.link())

    def state(self) -> Literal["sample", "empty", "own"]:
        return sample.state(self._workspace, self.folders())

    def library(self) -> Library:
        """Reading it also ends the approval of any post that has gone, or has gained a mark."""
        listed = tools.read_published_topics(self._workspace)
        return sample.library(self._workspace, listed, self.folders(), self._answers)

    def posts_only(self) -> Blog:
        return sample.counted(self.library().as_blog())

    def ideas(self) -> list[Idea]:
        ideas = sample.shown_ideas(self._workspace, tools.read_ideas(self._workspace), self.folders())
        return leads.open_ideas(ideas, self._memory.history(), self._memory.dismissed())

    def history(self, blog_name: str) -> list[Run]:
        return [run for run in self._memory.history() if run.outcome.blog in ("", blog_name)]

    def blog(self, today: date, *, with_leads: bool = False, direction: str = "") -> Blog:
        """Leads take a while to find. They are worded in the language of the `direction`'s topics."""
        library, notes = self.library(), tools.read_lately(self._workspace)
        queue.waiting(self._memory, lambda: library.posts)  # which notes the topics published since
        blog = replace(
            library.as_blog(),
            preferences=self._memory.preferences(),
            history=self.history(library.name),
            ideas=tools.read_ideas(self._workspace),
            lately=[note for note in notes if not note.date or days_since(note.date, today) <= LATELY_DAYS],
            dismissed=self._memory.dismissed(),
        )
        blog = sample.counted(blog)
        blog.ideas = leads.open_ideas(blog.ideas, blog.history, blog.dismissed)
        if with_leads:
            with speaking(leads.topic_language(blog, direction)):
                blog.leads = leads.find_leads(blog, library)
        return blog

    def report(self, blog: Blog, direction: str) -> None:
        """Say what a run has found, and what of it the blogger may want to mend."""
        reporter, avoid = self._workspace.reporter, avoided(blog.preferences)
        for complaint in self._memory.complaints():
            reporter.warn(complaint)
        counts = {name: len(getattr(blog, name)) for name in ("preferences", "history", "posts", "ideas")}
        lately = say("notice.loaded_lately", count=len(blog.lately)) if blog.lately else ""
        entries = with_commas(say("label.quoted", text=entry) for entry in avoid)
        notices = [
            "" if blog.posts else say("notice.nothing_published"),
            say("notice.loaded", **counts) + lately,
            sample.notice_for(blog),
            say("notice.avoiding", entries=entries) if avoid else "",
        ]
        for notice in filter(None, notices):
            reporter.notice(notice)
        for entry in filter(partial(mentions, direction), avoid):
            reporter.warn(say("warning.avoided_direction", entry=entry))
