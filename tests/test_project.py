"""The project's own promises: its layers, its catalogues, its set-up and its docs."""

import ast
import re
import string

from blog_topics import resources
from blog_topics.chat.actions import ACTIONS
from blog_topics.llm.providers import PROVIDERS
from blog_topics.llm.settings import Settings
from blog_topics.terminal.commands import COMMANDS
from conftest import ROOT

PACKAGE = ROOT / "src" / "blog_topics"
LAYERS = [
    "resources text errors models reporter workspace __init__",
    "lists llm memory posts privacy repeats sources store tools topics",
    "assistant chat",
    "__main__ cli main terminal web",
]
LAYER_OF = {name: height for height, names in enumerate(LAYERS) for name in names.split()}


def modules():
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        yield path, LAYER_OF[name], list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def calls_to(nodes, *names):
    return [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names]


def packages_imported_by(node):
    if isinstance(node, ast.ImportFrom):
        assert not node.level, "a relative import would slip past this guard"
        names = [f"{node.module}.{alias.name}" for alias in node.names]
    else:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
    return [name.split(".")[1] for name in names if name.startswith("blog_topics.")]


def blanks(message):
    return {name for _, name, _, _ in string.Formatter().parse(message) if name}


def test_imports_run_down_and_only_front_ends_print():
    for path, layer, nodes in modules():
        for node in nodes:
            assert all(LAYER_OF[name] <= layer for name in packages_imported_by(node)), path
        assert layer == len(LAYERS) - 1 or not calls_to(nodes, "print", "input"), path


def test_the_catalogues_match_each_other_and_the_code():
    chinese, english = (
        {
            f"{section}.{name}": blanks(text)
            for section, texts in table.items()
            for name, text in texts.items()
        }
        for table in (resources.read_messages("zh"), resources.read_messages("en"))
    )
    assert chinese == english
    for path, _, nodes in modules():
        for call in calls_to(nodes, "say", "Problem", "UsageProblem"):
            given = {keyword.arg for keyword in call.keywords}
            if isinstance(call.args[0], ast.Constant) and None not in given:
                key = ("" if call.func.id == "say" else "error.") + call.args[0].value
                assert english[key] == given, (path, key)


def test_every_message_is_used():
    """A name that is put together at run time is found by its section and its beginning."""
    files = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".js", ".html")]
    code = "".join(path.read_text(encoding="utf-8") for path in files)
    words = set(re.findall(r"[\w.]+", code)) | set(re.findall(r"\w+", code))
    starts = tuple(re.findall(r"""["`'](\w+\.\w*|\w+_)\$?\{""", code))
    whole = set(re.findall(r"""section\("(\w+)"\)""", code))
    unused = [
        f"{section}.{name}"
        for section, texts in resources.read_messages("en").items()
        for name in texts
        if section not in whole
        and (name if section in ("error", "page") else f"{section}.{name}") not in words
        and not (f"{section}.{name}".startswith(starts) or name.startswith(starts))
    ]
    assert unused == []


def test_env_example_is_offline_until_it_gets_a_deepseek_key(blog):
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    blog.write(".env", example)
    assert Settings(blog.workspace).connection() is None
    blog.write(".env", example.replace("KEY=", "KEY=sk-1"))
    connection = Settings(blog.workspace).connection()
    assert (connection.base_url, connection.model) == (PROVIDERS[0].base_url, PROVIDERS[0].model)


def test_the_docs_name_every_command_and_provider_and_their_links_work():
    commands = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"(?m)^\| (`.+?) \| ", commands))
    for name in (name for name in COMMANDS if " " not in name):
        assert re.search(rf"`{name}[ `]", first_cells), name
    assert all(f"`{name}`" in commands for name in ACTIONS)
    providers = (ROOT / "docs" / "providers.md").read_text(encoding="utf-8")
    assert all(provider.base_url in providers and provider.model in providers for provider in PROVIDERS)
    for page in (*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), ROOT / "bench" / "README.md"):
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|png))", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page, target)
