"""How the lower layers tell the user something without knowing where the user is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

_NOTICE_EVERY = 500

Item = TypeVar("Item")


class Cancelled(Exception):
    """The user has asked to stop. It is no `Problem`, so that no fallback carries on in spite of it."""


class Reporter:
    """Says nothing. Each front end overrides what it can show."""

    can_ask = False  # whether someone is there, who should be asked before a damaged memory is replaced

    def notice(self, text: str) -> None:
        """Something that is going as planned."""

    def warn(self, text: str) -> None:
        """Something that the user may want to mend."""
        self.notice(text)

    def checkpoint(self) -> None:
        """Called often during a slow step. A front end that has a Cancel button raises `Cancelled` here."""

    def track(self, items: Sequence[Item], text: str) -> Iterator[Item]:
        """Goes through a list that may take a while."""
        for number, item in enumerate(items, 1):
            if number % _NOTICE_EVERY == 0:
                self.notice(f"{text} {number} / {len(items)}")
            self.checkpoint()
            yield item

    @contextmanager
    def working(self, text: str) -> Iterator[None]:
        """Wraps a step that may take a while."""
        self.notice(text)
        yield
