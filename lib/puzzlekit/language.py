"""The language that the student reads. Our texts are Dutch, and `en.po` has their English."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os.path import dirname, join

DUTCH = "nl"
ENGLISH = "en"
usual = DUTCH  # a notebook changes this by importing `english`
_for_now = ContextVar("language", default="")


def current() -> str:
    return _for_now.get() or usual


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """For a grader, whose class has both."""
    before = _for_now.set(language)
    try:
        yield
    finally:
        _for_now.reset(before)


class Translator:
    """Gives a text in the current language, by the compiled catalog beside a module."""

    def __init__(self, module: str) -> None:
        self.catalog = join(dirname(module), "en.mo")

    @functools.cached_property
    def english(self) -> Callable[[str], str]:
        import gettext  # a Dutch notebook does without

        with open(self.catalog, "rb") as file:
            return gettext.GNUTranslations(file).gettext

    def __call__(self, text: str, /, **fields: object) -> str:
        if text and current() == ENGLISH:
            text = self.english(text)
        return text.format_map(fields) if fields else text


tr = Translator(__file__)


def decimal(number: float) -> str:
    text = f"{round(number, 2):g}"
    return text if current() == ENGLISH else text.replace(".", ",")
