"""Runs commands on a terminal, and reads the tables that they print."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import termios

UNSET = ("COLUMNS", "NO_COLOR", "PAGER", "TRUPROF_PAGER", "LESS")


def on_terminal(*command, rows=200, columns=100, env=None, on_output=None):
    """All that a command writes to its terminal. `on_output` gets it as it grows."""
    inherited = {name: value for name, value in os.environ.items() if name not in UNSET}
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        os.execvpe(command[0], command,
                   {**inherited, "TERM": "xterm", "LC_ALL": "C.UTF-8", **(env or {})})
    text = b""
    with open(terminal, "r+b", buffering=0) as screen, contextlib.suppress(OSError):
        while chunk := screen.read(4096):
            text += chunk
            if on_output:
                on_output(text, screen)
    os.waitpid(pid, 0)
    return text


def without_colour(text):
    return re.sub(r"\x1b\[\d+m", "", text.decode()).replace("\r\n", "\n")


def squeezed(text):
    """The lines that are not blank, with single spaces between their words."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
