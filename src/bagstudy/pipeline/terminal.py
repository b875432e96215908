"""The one line on a terminal that shows how far a command has come."""

import shutil
import sys
import textwrap

BRIEF = "BAGSTUDY_BRIEF"  # `bagstudy run` sets this variable to have that line in place of Snakemake's log
STOPPED = "The run was stopped. Its finished work is kept, and the same command goes on from there."


def bar(share: float, width: int) -> str:
    return f"[{'#' * round(width * share):<{width}}] {share:4.0%}"


def show(line: str) -> None:
    """In place of the line before, and only on a terminal. A line that wrapped could not be replaced."""
    if sys.stderr.isatty():
        fitting = printable(line).replace("\n", " ")[: shutil.get_terminal_size().columns - 1]
        print(f"\r\x1b[K{fitting}", end="", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Without the control characters by which a user's text could steer a terminal."""
    return "".join(c if c == "\n" or not (c < " " or "\x7f" <= c < "\xa0") else " " for c in text)


def wrapped(text: str) -> str:
    """Each line broken between words to fit the terminal. Without one, the lines stay whole for searching."""
    lines = printable(text).split("\n")
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns - 1, 100)
        lines = [textwrap.fill(line, width, break_on_hyphens=False) for line in lines]
    return "\n".join(lines)
