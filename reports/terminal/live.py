"""Progress on stderr: redrawn in a terminal, and elsewhere an occasional line for the log."""

import time
from dataclasses import dataclass
from typing import Protocol, Self

from rich.console import RenderableType
from rich.live import Live

from reports.terminal.console import make_console, show, text

REDRAW_SECONDS, LOG_SECONDS = 0.2, 30


class Progress(Protocol):
    def picture(self) -> RenderableType: ...

    def line(self) -> str: ...

    def news(self) -> list[str]:
        """All that has happened so far which a log should tell at once."""


@dataclass(frozen=True)
class Status:
    """Progress that is one line of text."""

    words: str

    def picture(self) -> RenderableType:
        return text(self.words, "label")

    def line(self) -> str:
        return self.words

    def news(self) -> list[str]:
        return []


class LiveView:
    def __init__(self) -> None:
        self._console = make_console(stderr=True)
        self._live = Live(
            console=self._console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._drawn, self._logged, self._told = 0.0, time.monotonic(), 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def update(self, progress: Progress) -> None:
        now = time.monotonic()
        if self._console.is_interactive:
            if now - self._drawn > REDRAW_SECONDS:
                self._drawn = now
                self._live.start()
                self._live.update(progress.picture(), refresh=True)
            return
        lines = progress.news()[self._told :]
        self._told += len(lines)
        if now - self._logged > LOG_SECONDS:
            self._logged = now
            lines.append(progress.line())
        if lines:
            show(map(text, lines), self._console)
