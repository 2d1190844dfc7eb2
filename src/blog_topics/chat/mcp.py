"""The MCP front end: the table of actions, as tools for the model in someone's own AI client."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from blog_topics import resources
from blog_topics.assistant import Assistant
from blog_topics.chat.actions import ACTIONS, Actions
from blog_topics.errors import as_problem
from blog_topics.models import Json
from blog_topics.store.link import WINDOW
from blog_topics.text.secrets import masked


def serve(assistant: Assistant) -> None:
    server = MCPServer("blog-topics", instructions=resources.prompt("mcp"), log_level="WARNING")
    actions = Actions(assistant, WINDOW)
    one_at_a_time = threading.Lock()  # the SDK runs tools in threads, and they share the assistant

    def guarded(function: Callable[..., Json]) -> Callable[..., Json]:
        @wraps(function)
        def call(**arguments: Any) -> Json:
            try:
                with one_at_a_time:
                    return dict(masked(function(**arguments)))
            except Exception as error:
                raise ToolError(str(as_problem(error))) from None

        return call

    for name in ACTIONS:
        hints = ToolAnnotations(
            read_only_hint=name.startswith(("read_", "search_", "check_")),
            destructive_hint=False,
            open_world_hint=name in ("check_titles", "generate_topics"),  # which may ask the provider
        )
        server.tool(annotations=hints)(guarded(getattr(actions, name)))
    server.run("stdio")
