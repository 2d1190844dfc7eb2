"""Our topics beside a chat window's, on a blog as it was at a past date, for two blind judges.

    python bench/backtest.py cut POSTS DATE CASE    make the folder CASE from a folder of posts
    python bench/backtest.py ask CASE...            get topics by each method, then have them judged
    python bench/backtest.py count CASE...          count the verdicts

Our topics come through `prompt` and `answer`. Each question is written as NAME.prompt.txt, and its answer is
read from NAME.reply.txt beside it. `ask` lists the questions that wait, and is run again once they are
answered. With `--workspace DIR`, the model that is set there answers all but the judges'.
"""

import argparse
import json
import random
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from blogs import linked

from blog_topics.assistant import Assistant
from blog_topics.llm.replies import json_values
from blog_topics.models import TOPICS_PER_RUN, Blog, newest_first
from blog_topics.posts.leads import topic_language
from blog_topics.reporter import Reporter
from blog_topics.text import messages
from blog_topics.text.sentences import clip, clip_start, size_of
from blog_topics.workspace import Workspace

EARLIER_POSTS, LATER_POSTS = 40, 15  # that the judges read
DAYS_THE_AUTHOR_KNOWS = 92
MARKS = ("glad", "covered", "wanted", "written")
PAIRS = (("ours", "titles"), ("ours-news", "titles-news"))
RESAMPLES = 10_000
NEWS = {"en": "\n\nWhat I have been doing lately: {}", "zh": "\n\n我最近的情况：{}"}
WINDOW = {
    "en": "These are the titles of my blog posts, oldest first:\n\n{titles}{news}\n\n"
    "Suggest five topics for my next posts that I have not written yet. "
    "Reply with a numbered list of five titles and nothing else.",
    "zh": "下面是我博客里所有文章的标题，从旧到新：\n\n{titles}{news}\n\n"
    "请推荐五个我还没写过、适合接下来写的选题。只回复五个标题，用编号列表。",
}
EDITOR = """You judge blog topics that were suggested to one author on {day}. You are not told who suggested
which. Judge each topic on its own, and strictly.

- glad: this author, on that day, would be glad of it. It is specific, at their level, current, not covered
  already, has enough in it for a post, and claims no experience that they did not have. A stock topic of
  their field, a stale thread, a throwaway line stretched into a post, or an old post under a new title is
  not.
- covered: an earlier post's text already explains its main point. The whole text of every earlier post is in
  earlier.txt beside this file: search it before you decide.

Reply with JSON alone, one entry for each topic:
[{{"number": 1, "reason": "one short sentence", "glad": true, "covered": false}}]

# Topics
{topics}

# What the author has done lately, in their words
{news}

# All earlier titles
{titles}

# The latest earlier posts
{earlier}
"""
HINDSIGHT = """You take the part of a blog's author on {day}. Below are the posts that you went on to write,
so you know what was on your mind. Some topics were suggested to you that day, and you are not told by whom.
Judge each on its own.

- wanted: you would have wanted to write it in the months ahead. It lies where your interest really went,
  and it is a post that you would publish, whether or not you got round to it.
- written: one of the posts below is substantially that topic.

Reply with JSON alone, one entry for each topic:
[{{"number": 1, "reason": "one short sentence", "wanted": true, "written": false}}]

# Topics
{topics}

# Your earlier titles
{titles}

# The posts that you went on to write
{later}
"""
AUTHOR = """You stand in for the author of a blog on {day}. The posts below are those that you will publish
next, so they show what you are doing and thinking about now. Your editor asks: "{question}"

Answer in one ordinary sentence, in the blog's language, as you would in a chat. Never name or paraphrase a
title, and say nothing that the posts do not support. Reply with that sentence alone.

{next_months}
"""


class Waiting(Exception):
    """A question has been written, and has no answer yet."""


class Case:
    """A reply that is on disk is used again, so a case can be stopped and resumed."""

    def __init__(self, folder, model=None):
        self.folder, self._model = folder, model
        self.facts = self.load("case.json")

    def load(self, name):
        return next(json_values((self.folder / name).read_text(encoding="utf-8")))

    def ask(self, name, question, *, of_the_judge=False):
        prompt, reply = (self.folder / f"{name}.{side}.txt" for side in ("prompt", "reply"))
        if not reply.exists():
            prompt.write_text(question, encoding="utf-8")
            if of_the_judge or not self._model:
                raise Waiting(prompt)
            said = self._model.chat([{"role": "user", "content": question}], [], lambda _: None)
            reply.write_text(said.answer, encoding="utf-8")
        return reply.read_text(encoding="utf-8")

    @contextmanager
    def assistant(self):
        with tempfile.TemporaryDirectory() as scratch:
            assistant = linked(self.folder / "posts", Path(scratch))
            assistant._today = lambda: date.fromisoformat(self.facts["day"])
            assistant.share(text=True)
            yield assistant


def cut(posts, day, case):
    """Drafts and undated posts are left out, as either may come from after the cut."""
    known_until = str(date.fromisoformat(day) + timedelta(DAYS_THE_AUTHOR_KNOWS))
    with tempfile.TemporaryDirectory() as scratch:
        dated = [post for post in newest_first(linked(posts, Path(scratch)).published())[::-1] if post.date]
        earlier, later = [p for p in dated if p.date <= day], [p for p in dated if p.date > day]
        for post in earlier:
            (case / "posts" / post.path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(posts / post.path, case / "posts" / post.path)
        (case / "earlier.txt").write_text(excerpts(earlier, 10**9), encoding="utf-8")
        facts = {
            "day": day,
            "titles": "\n".join(f"{post.date} {post.title}" for post in earlier[-600:]),
            "earlier": excerpts(earlier[-EARLIER_POSTS:-10], 250) + excerpts(earlier[-10:], 1200),
            "later": excerpts(later[:LATER_POSTS], 500),
            "next_months": excerpts([post for post in later if post.date <= known_until] or later[:1], 900),
        }
    (case / "case.json").write_text(json.dumps(facts, ensure_ascii=False), encoding="utf-8")


def excerpts(posts, size):
    def shown(text):
        return text if size_of(text) <= size else f"{clip(text, size // 2)}\n{clip_start(text, size // 2)}"

    return "".join(f"## {post.date} {post.title}\n{shown(post.text)}\n\n" for post in posts)


def news_of(case):
    """One sentence from someone who knows the future, so whatever it gains is a ceiling."""
    question = messages.say("question.opening")
    return " ".join(case.ask("author", AUTHOR.format(**case.facts, question=question)).split())


def ours(case, name, news):
    with case.assistant() as assistant:
        if news:
            assistant.add_lately(news)
        return [topic.title for topic in assistant.answer(case.ask(name, assistant.prompt(""))).topics]


def pasted_titles(case, name, news):
    with case.assistant() as assistant:
        posts = assistant.published()
    language = topic_language(Blog(posts=posts), "")
    titles = "\n".join(post.title for post in posts)
    reply = case.ask(name, WINDOW[language].format(titles=titles, news=news and NEWS[language].format(news)))
    return re.findall(r"(?m)^\s*\d[.、)]\s*(.+)", reply)[:TOPICS_PER_RUN]


def all_answered(steps):
    """The result of each step. Every step gets to write its question before any is waited for."""
    results, waiting = [], []
    for step in steps:
        try:
            results.append(step())
        except Waiting as question:
            waiting += question.args
    if waiting:
        raise Waiting(*dict.fromkeys(waiting))
    return results


def ask(case):
    methods = {
        "ours": lambda: ours(case, "ours", ""),
        "titles": lambda: pasted_titles(case, "titles", ""),
        "ours-news": lambda: ours(case, "ours-news", news_of(case)),
        "titles-news": lambda: pasted_titles(case, "titles-news", news_of(case)),
    }
    if not (case.folder / "key.json").exists():
        answers = zip(methods, all_answered(methods.values()), strict=True)
        topics = [(name, title) for name, titles in answers for title in titles]
        random.Random(case.folder.name).shuffle(topics)
        (case.folder / "key.json").write_text(json.dumps(topics, ensure_ascii=False), encoding="utf-8")
    listed = "\n".join(f"{number}. {title}" for number, (_, title) in enumerate(case.load("key.json"), 1))
    facts = case.facts | {"topics": listed, "news": news_of(case)}
    all_answered(
        [
            lambda: case.ask("editor", EDITOR.format(**facts), of_the_judge=True),
            lambda: case.ask("hindsight", HINDSIGHT.format(**facts), of_the_judge=True),
        ]
    )


def tally(case):
    counts, key = defaultdict(Counter), case.load("key.json")
    for method, _ in key:
        counts[method]["topics"] += 1
    for verdicts in (case.load("editor.reply.txt"), case.load("hindsight.reply.txt")):
        if sorted(verdict["number"] for verdict in verdicts) != list(range(1, len(key) + 1)):
            raise SystemExit(f"{case.folder}: a judge did not give one verdict for each topic.")
        for verdict in verdicts:
            counts[key[verdict["number"] - 1][0]].update(mark for mark in MARKS if verdict.get(mark) is True)
    return counts


def count(cases):
    tallies = list(map(tally, cases))
    print(f"| Method | topics | {' | '.join(MARKS)} |\n{'|---' * (len(MARKS) + 2)}|")
    for method in (method for pair in PAIRS for method in pair):
        totals = (sum(counts[method][mark] for counts in tallies) for mark in ("topics", *MARKS))
        print(f"| {method} | {' | '.join(map(str, totals))} |")
    for one, other in PAIRS:
        for mark in ("glad", "wanted"):
            leads, chance = [counts[one][mark] - counts[other][mark] for counts in tallies], random.Random(0)
            sums = sorted(sum(chance.choices(leads, k=len(leads))) for _ in range(RESAMPLES))
            low, high = sums[RESAMPLES // 40], sums[-RESAMPLES // 40]
            print(f"{one} less {other}, {mark}: {sum(leads)} (95% bounds over the cuts: {low} to {high})")


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("cut", "ask", "count"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--workspace", type=Path, help="where .env is; its model answers, at your cost")
    given = parser.parse_args(words)
    messages.language.set("en")
    if given.step == "cut":
        posts, day, case = given.paths
        cut(posts, date.fromisoformat(str(day)).isoformat(), case)
    elif given.step == "count":
        count(map(Case, given.paths))
    else:
        model = Assistant(Workspace(given.workspace, Reporter())).model() if given.workspace else None
        for case in (Case(path, model) for path in given.paths):
            try:
                ask(case)
            except Waiting as waiting:
                print(*waiting.args, sep="\n")


if __name__ == "__main__":
    main()
