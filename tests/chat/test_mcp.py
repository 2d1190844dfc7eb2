import asyncio

import pytest

mcp = pytest.importorskip("mcp", reason="the MCP tests need the `mcp` extra")


@pytest.mark.slow
def test_every_tool_through_the_real_client(blog):
    blog.use_sample()
    blog.run("prefs", "set", "tone", "轻松")
    program, *arguments = blog.command("mcp")

    async def converse():
        async with mcp.Client(mcp.StdioServerParameters(command=program, args=arguments)) as client:

            async def call(name, **given):
                return (await client.call_tool(name, given)).structured_content

            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools if not tool.annotations.read_only_hint} == {
                "generate_topics",
                "adopt_topics",
                "reject_topics",
                "unmark_topics",
                "add_idea",
                "add_lately",
                "write_brief",
                "publish_post",
                "set_preference",
            }
            assert {tool.name for tool in tools if tool.annotations.destructive_hint} == {
                *("adopt_topics", "reject_topics", "unmark_topics"),
                *("write_brief", "publish_post", "set_preference"),
            }
            parameters = {name for tool in tools for name in tool.input_schema["properties"]}
            assert parameters == {"query", "titles", "offline", "direction", "numbers", "run"} | {
                *(
                    "count",
                    "like",
                    "why",
                    "text",
                    "number",
                    "title",
                    "topic",
                    "key",
                    "value",
                    "question",
                    "wish",
                )
            }

            assert "Ollama" in (await call("search_published", query="ollama"))["posts"][0]["title"]
            assert len((await call("read_ideas"))["ideas"]) == 10
            assert await call("read_preferences") == {"preferences": {"tone": "轻松"}}
            assert (await call("check_titles", titles=["用 python 批量重命名照片！"]))["verdicts"][0][
                "repeat"
            ]
            second = (await call("generate_topics", direction="AI"))["topics"][1]["title"]
            assert await call("adopt_topics", numbers=[2]) == {"adopted": [second], "numbers": [2]}
            assert (await call("read_history"))["history"][0]["adopted"] == [second]

            assert await call("add_lately", text="换了烤箱") == {"added": True}
            assert (await call("read_lately"))["lately"][0]["text"] == "换了烤箱"

            failed = await client.call_tool("adopt_topics", {"numbers": [9]})
            assert (failed.is_error, "没有第 9 个选题" in failed.content[0].text) == (True, True)

    asyncio.run(converse())
