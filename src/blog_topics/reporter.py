"""How the lower floors tell the user something without knowing where the user is."""

from collections.abc import Iterator
from contextlib import contextmanager


class Reporter:
    """Says nothing. Each front end overrides what it can show."""

    def notice(self, text: str) -> None:
        """Something that is going as planned."""

    def warn(self, text: str) -> None:
        """Something that the user may want to mend."""
        self.notice(text)

    @contextmanager
    def working(self, text: str) -> Iterator[None]:
        """Wraps a step that may take a while."""
        self.notice(text)
        yield
