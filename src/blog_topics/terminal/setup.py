"""Getting the program to work: choose a way to get topics, connect a model, and mend a damaged memory."""

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.providers import PROVIDERS
from blog_topics.llm.settings import Settings, is_loopback, tidy_url, trim
from blog_topics.models import Way
from blog_topics.terminal import display
from blog_topics.terminal.console import Terminal, key_in
from blog_topics.text.messages import say, with_commas
from blog_topics.text.secrets import holds_secret

_MODELS_LISTED = 15
_WAYS: tuple[Way, ...] = ("window", "model", "offline")


def usual_way(assistant: Assistant, terminal: Terminal) -> Way:
    """With no model the blogger is asked, once. A chat window needs a person, so a script gets none."""
    if not terminal.can_ask:
        return "model" if assistant.model() else "offline"
    if way := assistant.way() or choose_a_way(assistant, terminal):
        return way
    raise Problem("cancelled")


def choose_a_way(assistant: Assistant, terminal: Terminal) -> Way | None:
    """None if the blogger turns back."""
    while True:
        terminal.print(f"\n{say('way.question')}", "bold")
        display.numbered(terminal, [say(f"way.{way}") for way in _WAYS])
        way = terminal.pick(say("way.ask"), _WAYS, default=1)
        if way != "model":
            break
        with terminal.showing_problems():
            if connect_a_model(assistant, terminal) and assistant.model():
                return way
    if way and not assistant.model():
        assistant.memory.update_settings(way=way)
        terminal.notice(say("way.remembered"))
    return way


def connect_a_model(assistant: Assistant, terminal: Terminal) -> bool:
    """Choose a provider, give a key, try it, and save it. False if the trial failed and nothing was saved."""
    settings = Settings(assistant.workspace, tolerant=True)
    names = [each.name + (say("label.local") if is_loopback(each.base_url) else "") for each in PROVIDERS]
    other = say("label.other_provider")
    display.numbered(terminal, [*names, other])
    choice = terminal.pick(say("ask.provider"), [*names, other])
    if choice is None:
        terminal.print(say("done.unchanged"))
        return True

    provider = dict(zip(names, PROVIDERS, strict=True)).get(choice)
    url, model = (provider.base_url, provider.model) if provider else ("", "")
    if not url or is_loopback(url):
        url = tidy_url(_ask_openly(terminal, "ask.url", url))
    key = terminal.ask(say("ask.key"), hidden=True) if choice == other or not is_loopback(url) else ""
    server, models = settings.as_typed(url, "-", key), []
    try:
        models = [] if model else assistant.models_on_server(server)[:_MODELS_LISTED]
    except Problem as problem:  # the server may only be down, so a name can still be typed and saved
        terminal.error(str(problem))
        if problem.code == "wrong_key":
            terminal.print(say("done.unchanged"))
            return False
    if models:
        terminal.print(say("list.models", names=with_commas(models)))
    if not (model := _ask_openly(terminal, "ask.model", models[0] if models else model)):
        terminal.print(say("done.unchanged"))
        return False

    connection, done = settings.as_typed(url, model, key), "done.setup"
    try:
        assistant.try_connection(connection)
    except Problem as problem:
        terminal.error(str(problem))
        if not terminal.confirm(say("ask.save_anyway")):
            terminal.print(say("done.unchanged"))
            return False
        done = "done.setup_failing"
    settings.save(connection)
    terminal.print(say(done, model=connection.model), "green" if done == "done.setup" else "yellow")
    return True


def _ask_openly(terminal: Terminal, question: str, default: str) -> str:
    hint = say("ask.default", default=default) if default else ""
    answer = trim(terminal.ask(say(question, hint=hint)))
    if holds_secret(answer):
        raise UsageProblem("key_misplaced")
    return answer or default


def ask_to_mend_memory(assistant: Assistant, terminal: Terminal) -> None:
    while terminal.can_ask and (damage := assistant.memory.damage()):
        terminal.error(str(Problem("memory_damaged", damage=damage)))
        answer = key_in(terminal.ask(say("ask.mend_memory")))
        if answer == "2":
            assistant.memory.recover()
        elif answer == "0":
            raise Problem("cancelled")
