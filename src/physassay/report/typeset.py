"""Markdown and TeX as HTML and MathML. Nothing in the text can become a link, script or macro."""

import functools
import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt

MAX_TEXT, _MAX_FORMULA = 100_000, 4_000  # characters; anything longer is shown as written
_TAGS = re.compile(
    "m(?:ath|i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over"
    "|underover|table|tr|td|enclose)"
)
_WORDS = ("mathvariant", "stretchy", "fence", "form", "accent", "displaystyle", "columnalign")
_SIZES = ("linethickness", "minsize", "maxsize", "width", "lspace", "rspace")
_DEFINITION = re.compile(
    r"\\(?:[egx]?def|let|(?:re)?new[a-z]+|providecommand|Declare\w+)(?![a-zA-Z])"
)
_PIECES = re.compile(
    r"(?P<code>^```.*?^```|`[^`\n]+`)"
    r"|\$\$(?P<display>.{1,4000}?)\$\$|(?<!\\)\\\[(?P<bracketed>.{1,4000}?)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather|eqnarray|multline)\*?)\}"
    r".{1,4000}?\\end\{(?P=name)\})"
    r"|(?<!\\)\$(?P<inline>(?:[^$\n]|\n(?!\n)){1,4000}?)(?<!\\)\$(?!\d)"
    r"|\\\((?P<parenthesised>.{1,4000}?)\\\)",
    re.DOTALL | re.MULTILINE,
)
_MARK = "\ue000"  # of Unicode's private area, which Markdown leaves alone
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
_markdown.disable(["link", "image", "autolink", "reference", "entity", "code"])


def _opens(element: Element | None) -> bool:
    return element is not None and html.unescape(element.text or "") in tuple("([{,=<>≤≥≈→")


def _serialised(element: Element, before: Element | None = None) -> str:
    """Built afresh from known tags and plain values, so the converter's output is not trusted."""
    tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    kept = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if (name in _WORDS and re.fullmatch("[a-z -]+", value))
        or (name in _SIZES and re.fullmatch(r"-?\d(?:\.\d+)?(?:em|px|pt)?", value))
    )
    text = html.escape(html.unescape(element.text or ""))
    if tag == "mo" and (text in ("/", "∞") or (text in ("−", "+", "±") and _opens(before))):
        kept = ' lspace="0" rspace="0"'  # as TeX sets them
    inner = "".join(map(_serialised, element, [None, *element]))
    return f"<{tag}{kept}>{text}{inner}</{tag}>"


@functools.lru_cache(50_000)
def formula(tex: str, display: bool) -> str:
    try:
        if len(tex) > _MAX_FORMULA or _DEFINITION.search(tex):
            raise ValueError
        plain = re.sub(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^}]*\}|\\nonumber", "", tex)
        plain = re.sub(r"\{(?:align|aligned|gather|eqnarray|multline)\*?\}", "{align*}", plain)
        element = convert_to_element(plain, display="block" if display else "inline")
        inner = "".join(map(_serialised, element))
    except Exception:  # the converter has many exceptions of its own, and raises others too
        return f"<code>{html.escape(tex)}</code>"
    return (
        f'<span class="display"><math display="block">{inner}</math></span>'
        if display
        else f"<math>{inner}</math>"
    )


@functools.lru_cache(2_000)
def typeset(text: str) -> str:
    if len(text) > MAX_TEXT:
        return f"<pre>{html.escape(text)}</pre>"
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        inline = match["inline"] or match["parenthesised"]
        display = match["display"] or match["bracketed"] or match["environment"]
        formulas.append(formula(inline or display, not inline))
        return f"{_MARK}{len(formulas) - 1}{_MARK}"

    rendered = str(_markdown.render(_PIECES.sub(set_aside, text.replace(_MARK, ""))))
    # A fence's language is the one place where text reaches an attribute.
    rendered = re.sub(r'<code class="[^"]*">', "<code>", rendered).replace(
        ' style="text-align:', ' class="'
    )

    def put_back(match: re.Match[str]) -> str:
        whole = formulas[int(match[1])] + match[2]  # no line may begin with the punctuation
        return f'<span class="whole">{whole}</span>' if match[2] and whole[1] == "m" else whole

    return re.sub(f"{_MARK}(\\d+){_MARK}([.,;:)]*)", put_back, rendered)
