"""A student's code in colour."""

import functools
import re

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import inherit
from pygments.lexers import PythonLexer
from pygments.token import Punctuation, Text


class _Lexer(PythonLexer):
    """Tries the commonest tokens first. Pygments comes to them after some forty other rules."""

    tokens = {"root": [(r"(?<=\S) +(?=\S)", Text), (r"[]{}(),[]|:(?!=)", Punctuation), inherit]}


_LEXER = _Lexer(stripnl=False)  # blank lines at the top count in a failure's line number
_FORMATTER = HtmlFormatter(nowrap=True)


def styles() -> Markup:
    return Markup("\n".join(_FORMATTER.get_token_style_defs(".code")))


@functools.lru_cache(maxsize=256)  # a class shares its untouched cells
def highlighted(source: str) -> list[tuple[Markup, int]]:
    """Each line as HTML, with its indent."""
    plain = re.split(r"\r\n?|\n", source.rstrip().expandtabs(4))
    coloured = highlight("\n".join(plain), _LEXER, _FORMATTER).split("\n")
    indents = [len(line) - len(line.lstrip(" ")) for line in plain]
    return list(zip(map(Markup, coloured), indents, strict=False))
