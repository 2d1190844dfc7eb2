"""From version 1 of memory.json to version 2, which keeps its bookkeeping in other files.

memory.json is replaced last and every step can be repeated, so a migration that is killed simply runs again.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from blog_topics.errors import Problem
from blog_topics.models import NEVER_SEND, TOPICS_PER_RUN, Json, Link, Outcome, Post, Topic
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index
from blog_topics.posts.library import is_imported
from blog_topics.store.memory_file import VERSION, as_link, as_table, as_text, as_texts, blank
from blog_topics.store.records import Prompt, Questions, Records, State
from blog_topics.workspace import CARDS, MEMORY, POSTS, POSTS_IGNORED, STATE, Workspace, relative

_BACKUP = "version-1"
# The consent id of all that version 1 made from text. It is fixed, so that a second attempt gives the same.
_CONSENT_ID = "version-1"
# Version 1's consent always covered these kinds of file, and named the others.
_ALWAYS_COVERED = (
    ".md",
    ".markdown",
    ".mdx",
    ".mdown",
    ".mkd",
    ".rmd",
    ".rmarkdown",
    ".qmd",
    ".org",
    ".html",
)
_MOVED_TO_STATE = ("share", "questions", "last_import", "last_prompt")
_CARD_FIELDS = {"angles": "angle", "sources": "source", "leads": "lead", "briefs": "brief"}
_MOVED_TO_CARDS = (*_CARD_FIELDS, "listed", "other_posts", "offline", "from_text", "not_from_text")


def state_for(workspace: Workspace, old: Json, *, with_consent: bool) -> State:
    """Writes nothing but the index. An old consent approves the unmarked posts that it covered."""
    share, questions, last_import, prompt = (as_table(old.get(key)) for key in _MOVED_TO_STATE)
    state = State(
        questions=Questions(as_texts(questions.get("open")), _consent_id(questions, old)),
        last_import=[relative(workspace, path) for path in as_texts(last_import.get("path"))],
        import_encoding=as_text(last_import.get("encoding")) or None,
        last_prompt=(awaited := _prompt(prompt, old) if prompt else None),
        last_brief_prompt=awaited if awaited and awaited.brief else None,
    )
    link = _link(workspace, old)
    # A backup shows that this file was migrated before, and restoring a backup never restores consent.
    is_restored = any(workspace.root.glob(f"{MEMORY}.{_BACKUP}-*.bak"))
    if not link or share.get("folder") != old["link"]["path"] or is_restored or not with_consent:
        return state

    state.recipients = {name: answer == "text" for name, answer in as_table(share.get("with")).items()}
    if any(state.recipients.values()):
        covered = (*_ALWAYS_COVERED, *as_texts(share.get("covers")))
        with suppress(Problem):  # the blogger is asked again about a folder that cannot be read now
            posts = [post for post in Folder(workspace, link, Index(workspace)).posts if post.can_be_approved]
            posts = [post for post in posts if not post.may_be_hidden and _origin(workspace, post) in covered]
            state.approved = {post.id: post.fingerprint for post in posts}
            if not _drew_on_others(workspace, old, posts):
                state.consent_id, state.sent = _CONSENT_ID, list(state.approved)
    return state


def migrate(workspace: Workspace, old: Json, state: State, original: bytes | None) -> Json:
    """Writes the backup and the other files. Returns the document that is to replace `old`."""
    records = Records(workspace)
    if workspace.read(STATE) is None and state != State(questions=Questions([], None)):
        records.write(STATE, state)
    if original is not None:
        workspace.back_up(MEMORY, original, _BACKUP)

    document = {key: value for key, value in old.items() if key not in _MOVED_TO_STATE}
    document["version"] = VERSION
    document["preferences"] = blank()["preferences"] | old["preferences"]
    document["history"] = [_run(workspace, records, entry, old) for entry in old["history"]]
    document["conversation"] = [_message(message, old) for message in old["conversation"]]
    if link := _link(workspace, old):
        document["link"] = old["link"] | {"path": link.path}
    if link and link.path == POSTS:  # which now counts without a link
        del document["link"]
        if link.ignore:
            workspace.write_text(POSTS_IGNORED, "".join(f"{pattern}\n" for pattern in link.ignore))
    return document


def _link(workspace: Workspace, old: Json) -> Link | None:
    link = as_link(old.get("link"))
    return link and replace(link, path=relative(workspace, link.path))


def _origin(workspace: Workspace, post: Post) -> str:
    """What version 1's consent had to cover: the source that a post was imported from, else its ending."""
    if is_imported(post):
        for line in (workspace.read_text(post.id) or "").splitlines():
            with suppress(ValueError):
                if line.startswith("imported_from: "):
                    return str(json.loads(line.partition(" ")[2]))
    return Path(post.id).suffix.lower()


def _drew_on_others(workspace: Workspace, old: Json, approved: list[Post]) -> bool:
    """Whether a topic grew from a post that has since been removed or made private."""
    paths = {None, *(post.path for post in approved)}
    runs = [entry for entry in old["history"] if _consent_id(entry, old) == _CONSENT_ID]
    cards = (card for entry in runs for card in Records(workspace).cards(as_text(entry.get("cards"))).topics)
    return any(card.path not in paths for card in cards if card.kind in ("model", "promise"))


def _consent_id(item: Json, old: Json) -> str | None:
    """Version 1 named the folder that the text came from, by its full path at that time."""
    folder = as_text(item.get("from_text")).replace("\\", "/")
    linked = as_text(as_table(old.get("link")).get("path")).replace("\\", "/")
    if not folder:
        return None
    return _CONSENT_ID if linked and folder.endswith(linked) else NEVER_SEND


def _prompt(saved: Json, old: Json) -> Prompt:
    count = saved["count"] if isinstance(saved.get("count"), int) else TOPICS_PER_RUN
    prompt = Prompt(as_text(saved.get("direction")), count, _consent_id(saved, old))
    brief = as_table(saved.get("brief"))
    for entry in old["history"]:
        titles = dict(enumerate(as_texts(entry.get("topics")), 1))
        if entry["id"] == brief.get("run") and brief.get("number") in titles:
            prompt.brief = entry["id"], titles[brief["number"]]
    return prompt


def _message(message: Json, old: Json) -> Json:
    rest = {key: value for key, value in message.items() if key != "from_text"}
    return rest | {"consent_id": consent_id} if (consent_id := _consent_id(message, old)) else rest


def _run(workspace: Workspace, records: Records, entry: Json, old: Json) -> Json:
    """Moves what is not the blogger's own word to the run's cards."""
    rest = {key: value for key, value in entry.items() if key not in _MOVED_TO_CARDS}
    name, saved = as_text(entry.get("cards")), {}
    if not records.cards(name).topics:
        if rest == entry:
            return rest  # written by hand
        name = f"{CARDS}/version-1-run-{entry['id']}.json"
    else:
        saved = json.loads(workspace.read_text(name) or "")
    if "consent_id" not in saved:  # or an earlier attempt got this far
        records.write(name, _outcome(records.cards(name) if saved else Outcome(), saved, entry, old))
    return rest | {"cards": name}


def _outcome(outcome: Outcome, saved: Json, entry: Json, old: Json) -> Outcome:
    cards = [replace(card) for card in outcome.topics] or list(map(Topic, as_texts(entry.get("topics"))))
    unused = [replace(card) for card in outcome.unused]
    for table, field in _CARD_FIELDS.items():
        for title, value in as_table(entry.get(table)).items():
            if title not in [card.title for card in cards + unused]:
                unused.append(Topic(title))
            setattr(next(card for card in cards + unused if card.title == title), field, as_text(value))
    is_offline = entry.get("offline") is True or (saved and not saved.get("model"))
    return replace(
        outcome,
        direction=as_text(entry.get("direction")),
        engine="pasted" if saved.get("pasted") else "offline" if is_offline else "model",
        topics=cards,
        unused=unused,
        consent_id=_consent_id(entry, old),
        listed=as_texts(entry.get("listed")),
        other_posts=as_texts(entry.get("other_posts")),
    )
