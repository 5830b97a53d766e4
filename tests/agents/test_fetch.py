"""The built-in harness reads pages and PDFs in each kind of sandbox, from the test's own site."""

import asyncio
import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import matplotlib.figure
import pytest
from support import containers

from physassay.agents import equipment
from physassay.agents.tools import Toolbox
from physassay.config import AgentLimits, Entry
from physassay.sandbox import engine
from physassay.sandbox.sessions.backends import opened
from physassay.sandbox.sessions.proxy import Proxy
from physassay.workspace import Workspace

PAGES = {
    "prose.html": (
        "<style>p {}</style><script>hidden()</script><h1>Decay &amp; rates</h1><img src='data:x'>"
        "<p>$a_1 * b_2$ is 10<sup>3</sup><p>See <a href='/more'>this</a>.",
        "# Decay & rates\n\n$a_1 * b_2$ is 10<sup>3</sup>\n\nSee [this](/more).",
    ),
    "unclosed.html": (
        "<ul><li>a<li>b</li><li>c</ul><table><tr><th>n<th>E<tr><td>1<td>2<tr><td>3<td>4</table>",
        "* a\n* b\n* c\n\n| n | E |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |",
    ),
    "deep.html": ("<font>" * 2000 + "bottom", "bottom"),
    "plain.txt": ("<b>as it is</b>", "<b>as it is</b>"),
}


@pytest.fixture
def site(tmp_path):
    for name, (text, _) in PAGES.items():
        (tmp_path / name).write_text(text)
    figure = matplotlib.figure.Figure()
    figure.text(0.1, 0.5, "Huygens")
    figure.savefig(tmp_path / "paper.pdf")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"localhost:{server.server_port}"
        server.shutdown()


@pytest.fixture(
    params=[
        pytest.param("bubblewrap", marks=pytest.mark.bubblewrap),
        pytest.param("container", marks=pytest.mark.podman),
        pytest.param("a task's image", marks=pytest.mark.podman),
    ]
)
def view(request, tmp_path, monkeypatch):
    backend = "bubblewrap" if request.param == "bubblewrap" else "container"
    for name, text in containers.podman().items() if backend == "container" else ():
        monkeypatch.setenv(name, text)
    engine._first.cache_clear()
    view = equipment.usual_view("a", Entry(model="a/b"), Workspace(tmp_path), backend)
    view.user = "0" if request.param == "a task's image" else ""
    yield view
    engine._first.cache_clear()


def test_a_page_comes_as_markdown_and_a_pdf_as_text(view, site, tmp_path):
    wanted = {name: text for name, (_, text) in PAGES.items()} | {"paper.pdf": "Huygens"}

    async def fetched():
        async with opened(view, tmp_path / "home", AgentLimits(), {}, Proxy([site])) as box:
            tools = Toolbox(box, None, ["fetch"], "")
            calls = {name: json.dumps({"url": f"http://{site}/{name}"}) for name in wanted}
            return {name: (await tools.use("fetch", c)).text.strip() for name, c in calls.items()}

    assert asyncio.run(fetched()) == wanted
