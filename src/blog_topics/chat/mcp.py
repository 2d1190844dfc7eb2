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
from blog_topics.chat.actions import ACTIONS, perform
from blog_topics.errors import as_problem
from blog_topics.models import Json
from blog_topics.privacy import WINDOW

_READS = ("read_", "search_", "check_")
_ONLY_ADDS = ("add_", "generate_")  # any other change may replace a preference, a mark or its reason


def serve(assistant: Assistant) -> None:
    """The client does the asking before a change, guided by each tool's annotations."""
    server = MCPServer("blog-topics", instructions=resources.prompt("mcp"), log_level="WARNING")
    one_at_a_time = threading.Lock()  # the SDK runs tools in threads, and they share the assistant

    def tool(name: str) -> Callable[..., Json]:
        @wraps(ACTIONS[name])
        def call(**arguments: Any) -> Json:
            try:
                with one_at_a_time:
                    return perform(assistant, WINDOW, name, arguments)[0]
            except Exception as error:
                raise ToolError(str(as_problem(error))) from None

        return call

    for name in ACTIONS:
        hints = ToolAnnotations(
            read_only_hint=name.startswith(_READS),
            destructive_hint=not name.startswith(_READS + _ONLY_ADDS),
            open_world_hint=name in ("check_titles", "generate_topics"),  # which may ask the provider
        )
        server.tool(annotations=hints)(tool(name))
    server.run("stdio")
