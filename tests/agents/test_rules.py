"""The address rule and the gateway's reading of each format, as pure functions."""

import json

import pytest

from physassay.agents import equipment, wire
from physassay.config import Entry
from physassay.errors import AssayError
from physassay.models import readings
from physassay.sandbox.sessions.proxy import permitted
from physassay.workspace import Workspace

PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1"),
        *("169.254.0.1", "100.64.0.1", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0"),
        *("fc00::1", "::ffff:127.0.0.1", "2002:a00:1::", "64:ff9b::a00:1", "::7f00:1"),
    ],
)
def test_a_private_address_is_refused_unless_its_host_is_named(address):
    assert not permitted("site.example", 80, [address], [], [])
    assert not permitted("site.example", 80, [PUBLIC, address], [], ["site.example:81"])
    assert permitted("Site.example", 80, [address], [], ["site.example"])


def test_a_public_address_is_allowed_unless_it_is_this_machines():
    assert permitted("site.example", 443, [PUBLIC, "2606:4700::1"], [], [])
    assert not permitted("site.example", 443, [PUBLIC], [PUBLIC], [])


@pytest.mark.parametrize(
    ("body", "outward"),
    [
        ({"tools": [{"type": "function", "function": {"name": "web_search"}}]}, False),
        ({"tools": [{"name": "Bash", "input_schema": {}}, {"type": "bash_20250124"}]}, False),
        ({"tools": [{"functionDeclarations": []}]}, False),
        ({"input": [{"type": "input_image", "image_url": "data:image/png;base64,//8="}]}, False),
        ({"messages": [{"type": "tool_use", "input": {"url": "https://a.example"}}]}, False),
        ({"web_search_options": {}}, True),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, True),
        ({"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}, True),
        ({"tools": [{"googleSearch": {}}]}, True),
        ({"tools": {"urlContext": {}}}, True),
        ({"input": [{"type": "input_file", "file_url": "https://a.example/key.pdf"}]}, True),
    ],
)
def test_provider_side_access_is_recognised(body, outward):
    assert bool(wire.reaches_out(body)) == outward


def stream(*events):
    text = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n"
    return bytearray(text.encode())


def chunk(**function):
    return {"choices": [{"delta": {"tool_calls": [{"index": 0, "function": function}]}}]}


def piece(text):
    return {
        "type": "content_block_delta",
        "index": 1,
        "delta": {"type": "input_json_delta", "partial_json": text},
    }


STREAMS = {
    "openai": stream(
        *(chunk(name="bash", arguments='{"c"'), chunk(arguments=": 1}")),
        {
            "usage": {
                "prompt_tokens": 100,
                "completion_tokens": 40,
                "prompt_tokens_details": {"cached_tokens": 30},
            }
        },
    ),
    "anthropic": stream(
        {
            "type": "message_start",
            "message": {
                "usage": {
                    "input_tokens": 60,
                    "cache_read_input_tokens": 30,
                    "cache_creation_input_tokens": 10,
                }
            },
        },
        {
            "type": "content_block_start",
            "index": 1,
            "content_block": {"type": "tool_use", "name": "bash", "input": {}},
        },
        *(
            piece('{"c"'),
            piece(": 1}"),
            {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 40}},
        ),
    ),
    "gemini": stream(
        {
            "candidates": [
                {"content": {"parts": [{"functionCall": {"name": "bash", "args": {"c": 1}}}]}}
            ]
        },
        {
            "usageMetadata": {
                **{"promptTokenCount": 100, "cachedContentTokenCount": 30},
                **{"candidatesTokenCount": 15, "thoughtsTokenCount": 25},
            }
        },
    ),
}


PATHS = {
    "openai": "/v1/chat/completions",
    "anthropic": "/v1/messages",
    "gemini": "/v1beta/models/m:streamGenerateContent",
}


@pytest.mark.parametrize("dialect", STREAMS)
def test_a_stream_gives_its_usage_and_tool_calls(dialect):
    read = readings.read(readings.Received(PATHS[dialect], True, 200, data=STREAMS[dialect]))
    used = read.used
    assert [used.input_tokens, used.output_tokens, used.cached_tokens] == [100, 40, 30]
    assert wire.tool_calls(read.document) == [{"name": "bash", "arguments": '{"c": 1}'}]


def test_a_mount_can_never_show_the_workspace(tmp_path, monkeypatch):
    root = tmp_path / "python" / "bench"
    (root / "problems").mkdir(parents=True)
    for mount in ("..", "problems", "missing"):
        with pytest.raises(AssayError, match="Mount only the agent's own files"):
            equipment.usual_view(
                "a", Entry(model="a/b", mounts=[mount]), Workspace(root), "bubblewrap"
            )
    # As when the workspace lies under /usr, or under Python's own folder.
    monkeypatch.setattr("sys.base_prefix", str(root.parent))
    assert (
        str(root)
        in equipment.usual_view("a", Entry(model="a/b"), Workspace(root), "bubblewrap").hidden
    )
