"""Prints the text of a page or a PDF. It runs inside the sandbox, since both can be hostile."""

import io
import re
import sys
import urllib.request
from html.parser import HTMLParser
from typing import Any

MAX_BYTES = 30 << 20


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self._hidden = tag in ("script", "style")
        if link := tag == "a" and dict(attrs).get("href"):
            self.pieces.append(f"[{link}] ")
        elif tag in ("p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4"):
            self.pieces.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)


def text_of(url: str) -> str:
    if not url.lower().startswith(("http://", "https://")):
        raise ValueError("only http and https addresses can be fetched")
    request = urllib.request.Request(url, headers={"User-Agent": "research-agent"})
    with urllib.request.urlopen(request, timeout=60) as reply:
        data, headers = reply.read(MAX_BYTES), reply.headers
    if data.startswith(b"%PDF"):
        import pypdf

        return "\n\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)
    text: str = data.decode(headers.get_content_charset() or "utf-8", errors="replace")
    if "html" not in headers.get_content_type():
        return text
    parser = _Text()
    parser.feed(text)
    return re.sub(r"\s*\n\s*", "\n", "".join(parser.pieces)).strip()


if __name__ == "__main__":
    try:
        whole = text_of(sys.argv[1])
    except Exception as error:
        sys.exit(f"The fetch failed: {error}")
    start, end = int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[3])
    print(whole[start:end])
    if end < len(whole):
        print(f"[{len(whole) - end} more characters; fetch again with start={end}]")
