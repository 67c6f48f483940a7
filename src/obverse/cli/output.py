"""Results on standard output, and progress on standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

import obverse as ov
from obverse.reporting.printable import printable


def show(
    result: Any, as_json: bool, save_to: Path | None = None, more: dict[str, Any] | None = None
) -> None:
    """Save and print a result, with any `more` parts. If either fails, the other is still done."""
    try:
        if save_to is not None:
            result.save(save_to)
    finally:
        parts = more or {}
        if as_json:
            text = json.dumps(result.to_dict() | parts, allow_nan=False)
        else:
            text = "\n\n".join(map(str, (result, *parts.values())))
        _print(text, sys.stdout)
    if save_to is not None:
        say(f"Saved to {save_to}")


def say(note: str) -> None:
    _print(note, sys.stderr)


def _print(text: str, stream: TextIO | None) -> None:
    """Print a line. A reader that has gone away is no error."""
    if stream is None:
        return
    try:
        click.echo(printable(text).encode(stream.encoding, "backslashreplace"), stream)
    except OSError as error:
        # Python flushes again at exit, which would fail in the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise ov.InputError(f"The result cannot be printed: {error.strerror}.") from None


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[ov.Progress], None] | None]:
    """Yield a callback that draws progress, or None when standard error is not a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), title, BarColumn(20), "{task.description}", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        shown = False

        def draw(state: ov.Progress) -> None:
            nonlocal shown
            if state.weights and not shown:
                shown, weights = True, list(state.weights.items())[:20]
                text = ", ".join(f"{name} {weight:.3g}" for name, weight in weights)
                bar.console.print(
                    f"Weights so far (Ctrl-C returns them): {printable(text)}", markup=False
                )
            counts = f"{state.proved:,}/{state.cases:,} proved, solves: {state.solves:,}"
            rivals = f", rivals: {state.rivals:,}" if state.rivals else ""
            bar.update(task, total=state.cases, completed=state.proved, description=counts + rivals)

        yield draw
