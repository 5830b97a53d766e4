"""Prints the text of a page or a PDF. It runs inside the sandbox, since both can be hostile."""

import io
import sys
import urllib.request
from pathlib import Path

MAX_BYTES = 30 << 20
# HTML lets these go unclosed, and Python's parser then puts each inside the ones that it ends.
_ENDS = {
    **{name: (name,) for name in ("p", "li")},
    **dict.fromkeys(("dt", "dd"), ("dt", "dd")),
    **dict.fromkeys(("td", "th"), ("td", "th")),
    "tr": ("td", "th", "tr"),
}


def _markdown(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for tag in page.find_all(list(_ENDS)):
        while tag.parent and tag.parent.name in _ENDS[tag.name]:
            tag.parent.insert_after(tag, *tag.next_siblings)
    converter = MarkdownConverter(
        heading_style="atx",
        strip=["img"],  # whose address may be the whole picture
        # TeX stays as it is, and 10³ does not become 103.
        escape_asterisks=False,
        escape_underscores=False,
        sub_symbol="<sub>",
        sup_symbol="<sup>",
    )
    try:
        return converter.convert_soup(page).strip()
    except RecursionError:
        return page.get_text("\n", strip=True)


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
    return _markdown(text) if "html" in headers.get_content_type() else text


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))  # its libraries lie beside it
    try:
        whole = text_of(sys.argv[1])
    except Exception as error:
        sys.exit(f"The fetch failed: {error}")
    start, end = int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[3])
    print(whole[start:end])
    if end < len(whole):
        print(f"[{len(whole) - end} more characters; fetch again with start={end}]")
