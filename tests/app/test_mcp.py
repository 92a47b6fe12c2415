import asyncio
import json
import os
import subprocess

from commanding import quoth
from mcp import Client, StdioServerParameters
from serving import QUOTH
from writers import Scripted

from quoth import Library
from quoth.app.assistant import build_server

RENT = "How much is the monthly rent?"


def called(library, name, **arguments):
    async def call():
        async with Client(build_server(library)) as client:
            return await client.call_tool(name, arguments)

    return asyncio.run(call())


def test_an_assistant_searches_asks_and_checks_over_stdio(sample_library, tmp_path):
    arguments = [*QUOTH[1:], "mcp", "--mode", "quote", "--library", str(sample_library.folder)]
    program = StdioServerParameters(command=QUOTH[0], args=arguments, env=dict(os.environ), cwd=tmp_path)
    before, stages, stray = sample_library.documents(), [], []

    async def note(done, total, stage):
        stages.append(stage)

    async def listen(message):
        if isinstance(message, Exception):
            stray.append(message)

    async def converse():
        async with Client(program, message_handler=listen) as client:
            tools = (await client.list_tools()).tools
            found = await client.call_tool("search", {"question": RENT, "k": 2, "within": ["lease*"]})
            answer = await client.call_tool("ask", {"question": RENT}, progress_callback=note)
            report = await client.call_tool("check", {"text": "Full-time staff get 28 days of paid holiday a year."})
        return tools, found.structured_content, answer.structured_content, report.structured_content

    tools, found, answer, report = asyncio.run(converse())
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        "search": True,
        "ask": False,
        "check": False,
    }
    assert len(found["passages"]) == 2 and "£3,200" in found["passages"][0]["quote"]
    assert answer["mode"] == "quote" and "£3,200" in answer["text"] and stages[0] == "Searching"
    assert [claim["verdict"] for claim in report["claims"]] == ["supported"]
    printed = quoth("answers", "--json", "--library", sample_library.folder).rows
    assert [answer, report] == [row | {"answer_id": row["id"]} for row in printed]
    assert sample_library.documents() == before and not stray


def test_stdout_holds_only_protocol_and_the_server_ends_with_its_input(library, tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n"
    command = [*QUOTH, "mcp", "--library", library.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as server:
        print(line, end="", file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "quoth"
        assert server.communicate(timeout=120)[0] == "" and server.returncode == 0


def test_check_takes_a_path_for_text(sample_library, tmp_path):
    (memo := tmp_path / "memo.txt").write_text("The safe's code is 4711.")
    assert called(sample_library, "check", text=str(memo)).structured_content["draft"].endswith("memo.txt")


def test_a_refusal_tells_the_assistant_its_cause(sample_library):
    refused = called(sample_library, "ask", question=RENT, within=["deed*"])
    assert refused.is_error and "No readable document matches 'deed*'" in refused.content[0].text


def test_a_failed_writer_is_an_error_and_never_an_answer(sample_library):
    library = Library(sample_library.folder, llm=Scripted(replies=[RuntimeError("out of memory")]))
    failed = called(library, "ask", question=RENT)
    assert failed.is_error and "out of memory" in failed.content[0].text
