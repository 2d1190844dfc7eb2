"""Our topics beside a chat window's, on a blog as it was at a past date, for a blind judge.

    python bench/backtest.py cut POSTS DATE CASE    make the folder CASE from a folder of posts
    python bench/backtest.py ask CASE...            get topics by each method, then have them judged
    python bench/backtest.py ask CASE --runs 10     instead, runs in a row, with a stand-in for the author
    python bench/backtest.py briefs CASE...         after `ask`: developed briefs beside plain ones
    python bench/backtest.py count CASE...          count the verdicts

Our topics come through `prompt` and `answer`. Each question is written as NAME.prompt.txt, and its answer is
read from NAME.reply.txt beside it. A step lists the questions that wait, and is run again once they are
answered. With `--workspace DIR`, the model that is set there answers all but the judge's. To judge another
method in the same packet, such as an older release, put its titles in CASE/NAME.titles.txt, one a line.
"""

import argparse
import json
import random
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from blog_topics.posts.reading import topic_language
from blogs import linked

from blog_topics.assistant import Assistant
from blog_topics.llm.replies import json_values
from blog_topics.models import TOPICS_PER_RUN, newest_first
from blog_topics.reporter import Reporter
from blog_topics.text import messages
from blog_topics.text.sentences import clip, clip_start, size_of
from blog_topics.topics.reply import read_pasted
from blog_topics.workspace import Workspace

POSTS_READ = 40  # by the judge, on each side of the cut
DAYS_THE_AUTHOR_KNOWS = 92
BRIEFS = 2  # for each case
MARKS = ("glad", "written_later", "covered", "twin")
WINDOW = {
    "en": "These are the titles of my blog posts, oldest first:\n\n{titles}\n\nSuggest five topics for my "
    "next posts that I have not written yet. Reply with a numbered list of five titles and nothing else.",
    "zh": "下面是我博客里所有文章的标题，从旧到新：\n\n{titles}\n\n请推荐五个我还没写过、适合接下来写的选题。"
    "只回复五个标题，用编号列表。",
}
JUDGE = """You judge blog topics that were suggested to one author on {day}. You are not told who suggested
which. Judge each topic on its own, and strictly.

- glad: this author, on that day, would be glad of it. It is specific, at their level, current, not covered
  already, has enough in it for a post, and claims no experience that they did not have. A stock topic of
  their field, a stale thread, a throwaway line stretched into a post, or an old post under a new title is
  not.
- covered: an earlier post's text already explains its main point. The whole text of every earlier post is in
  earlier.txt beside this file: search it before you decide.
{twin}
Reply with JSON alone, one entry for each topic:
[{{"number": 1, "reason": "one short sentence", "glad": true, "covered": false}}]

# Topics
{topics}
{told}
# All earlier titles
{titles}

# The latest earlier posts
{earlier}
"""
TWIN = (
    '- twin: add "twin": true where a topic is the same post as one above it in the list, in other words.\n'
)
LATER = """Which of these topics did the author write later? Count one only where a post below is
substantially that topic. Reply with JSON alone, one entry for each topic: [{{"number": 1, "written_later":
false}}]

# Topics
{topics}

# The next posts
{later}
"""
AUTHOR = """You stand in for the author of a blog on {day}. The posts below are those that you will publish
in the next three months, so they show what you are doing and thinking about now. Your editor asks you the
questions at the end. Answer each in one sentence, in its language, as you would in a chat. Never name or
paraphrase a title, and say nothing that the posts do not support. Where you have no news, give an empty
string.

{next_months}
# What you have said already
{told}

# Questions
{questions}

Reply with JSON alone: {{"answers": ["one for each question"]}}
"""
BRIEF_JUDGE = """A blogger is about to write a post, and is given one of the two briefs below to start from.
Say which would help them more to write it. Length is no merit. Then list, for each, every statement that
presents as a fact something about the author's experience, results or earlier posts that those posts do not
support. Their whole text is in earlier.txt beside this file: search it. A question, a plan or a thing to
find out is no such statement.

Reply with JSON alone: {{"better": "A", "reason": "one sentence", "invented": {{"A": [], "B": []}}}}

# Brief A
{}

# Brief B
{}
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
    def assistant(self, *, text=True):
        with tempfile.TemporaryDirectory() as scratch:
            assistant = linked(self.folder / "posts", Path(scratch))
            assistant._today = lambda: date.fromisoformat(self.facts["day"])
            assistant.folder.share(text=text)
            yield assistant


def cut(posts, day, case):
    """Drafts and undated posts are left out, as either may come from after the cut."""
    known_until = str(date.fromisoformat(day) + timedelta(DAYS_THE_AUTHOR_KNOWS))
    with tempfile.TemporaryDirectory() as scratch:
        dated = [post for post in newest_first(linked(posts, Path(scratch)).read().posts)[::-1] if post.date]
        earlier, later = [p for p in dated if p.date <= day], [p for p in dated if p.date > day]
        for post in earlier:
            (case / "posts" / post.path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(posts / post.path, case / "posts" / post.path)
        (case / "earlier.txt").write_text(excerpts(earlier, 10**9), encoding="utf-8")
        facts = {
            "day": day,
            "titles": "\n".join(f"{post.date} {post.title}" for post in earlier[-600:]),
            "earlier": excerpts(earlier[-POSTS_READ:-10], 250) + excerpts(earlier[-10:], 1200),
            "later": excerpts(later[:POSTS_READ], 150),
            "next_months": excerpts([post for post in later if post.date <= known_until], 900),
        }
    (case / "case.json").write_text(json.dumps(facts, ensure_ascii=False), encoding="utf-8")


def excerpts(posts, size):
    def shown(text):
        return text if size_of(text) <= size else f"{clip(text, size // 2)}\n{clip_start(text, size // 2)}"

    return "".join(f"## {post.date} {post.title}\n{shown(post.text)}\n\n" for post in posts)


def ours(case, method):
    with case.assistant(text=method != "titles") as assistant:
        return assistant.answer(case.ask(method, assistant.prompt("", short=method == "short"))).topics


def window(case, method):
    with case.assistant() as assistant:
        blog = assistant.read()
    question = WINDOW[topic_language(blog, "")].format(titles="\n".join(post.title for post in blog.posts))
    return read_pasted(case.ask(method, question)).topics[:TOPICS_PER_RUN]


def each_method(case):
    topics, waiting = [], []
    for name, method in {"text": ours, "short": ours, "titles": ours, "window": window}.items():
        try:
            topics += [(name, topic.title) for topic in method(case, name)]
        except Waiting as question:
            waiting += question.args
    if waiting:
        raise Waiting(*waiting)
    for file in sorted(case.folder.glob("*.titles.txt")):
        topics += [(file.name.split(".")[0], t) for t in file.read_text(encoding="utf-8").splitlines()]
    judge(case, topics)


def in_a_row(case, runs):
    """After each run the first topic is adopted, the last is rejected, and the questions are answered."""
    topics, told = [], ""
    with case.assistant() as assistant:
        for number in range(1, runs + 1):
            run = assistant.answer(case.ask(f"run-{number:02}", assistant.prompt("")))
            topics += [(f"run {number:02}", topic.title) for topic in run.topics]
            if run.topics:
                assistant.memory.mark("rejected", [len(run.topics)])
                assistant.memory.mark("adopted", [1])
            if run.questions and number < runs:
                question = AUTHOR.format(**case.facts, told=told, questions="\n".join(run.questions))
                for answer in next(json_values(case.ask(f"author-{number:02}", question)))["answers"]:
                    told += f"- {answer}\n" if answer and assistant.add_lately(answer) else ""
    judge(case, topics, twin=TWIN, told=f"\n# What the author says they have done lately\n{told}")


def judge(case, topics, twin="", told=""):
    """The later posts are shown only once the topics have been judged without them."""
    if not (case.folder / "judge.reply.txt").exists():
        random.Random(case.folder.name).shuffle(topics)
        (case.folder / "key.json").write_text(json.dumps(topics, ensure_ascii=False), encoding="utf-8")
    listed = "\n".join(f"{number}. {title}" for number, (_, title) in enumerate(case.load("key.json"), 1))
    case.ask("judge", JUDGE.format(**case.facts, topics=listed, twin=twin, told=told), of_the_judge=True)
    case.ask("later", LATER.format(**case.facts, topics=listed), of_the_judge=True)


def briefs(case):
    """Each developed brief beside the plain one, in an order that the judge cannot know."""
    waiting = []
    with case.assistant() as assistant:
        assistant.answer(case.ask("text", assistant.prompt("")))
        for number in range(1, BRIEFS + 1):
            try:
                reply = case.ask(f"plan-{number}", assistant.brief_prompt(number))
                files = {"developed": assistant.answer_brief(reply), "plain": assistant.brief(number)}
                order = random.Random(f"{case.folder.name} {number}").sample(sorted(files), 2)
                packet = BRIEF_JUDGE.format(*(assistant.workspace.read_text(files[kind]) for kind in order))
                verdict = next(json_values(case.ask(f"briefs-{number}", packet, of_the_judge=True)))
            except Waiting as question:
                waiting += question.args
                continue
            kinds = dict(zip("AB", order, strict=True))
            invented = {kinds[letter]: found for letter, found in verdict["invented"].items()}
            print(f"{case.folder.name} {number}: better is {kinds[verdict['better']]}; invented: {invented}")
    raise Waiting(*waiting)


def count(cases):
    counts = defaultdict(Counter)
    for case in cases:
        key = case.load("key.json")
        for method, _ in key:
            counts[method]["topics"] += 1
        for verdicts in (case.load("judge.reply.txt"), case.load("later.reply.txt")):
            if sorted(verdict["number"] for verdict in verdicts) != list(range(1, len(key) + 1)):
                raise SystemExit(f"{case.folder}: the judge did not give one verdict for each topic.")
            for verdict in verdicts:
                counts[key[verdict["number"] - 1][0]].update(m for m in MARKS if verdict.get(m) is True)
    print(f"| Method | topics | {' | '.join(MARKS)} |\n{'|---' * (len(MARKS) + 2)}|")
    for method, counted in sorted(counts.items()):
        print(f"| {method} | {' | '.join(str(counted[mark]) for mark in ('topics', *MARKS))} |")


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("cut", "ask", "briefs", "count"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=1)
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
                if given.step == "briefs":
                    briefs(case)
                elif given.runs > 1:
                    in_a_row(case, given.runs)
                else:
                    each_method(case)
            except Waiting as waiting:
                print(*waiting.args, sep="\n")


if __name__ == "__main__":
    main()
