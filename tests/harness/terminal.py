"""A real terminal: a tmux server of the test's own, with a shell in it."""

import fcntl
import os
import re
import shlex
import subprocess
import termios
from pathlib import Path

from harness import JITTOP, wait_for


class Terminal:
    def __init__(self, socket, width, height):
        self.socket = socket
        self.runs = 0
        shell = ["env", "PS1=$ ", "LANG=C.UTF-8", "LC_ALL=", "HISTFILE=", "bash", "--norc", "--noprofile"]
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", width, "-y", height, *shell)
        self.tmux("set", "status", "off")
        self.resize(width, height)

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-S", self.socket, *map(str, arguments)]
        environment = {name: value for name, value in os.environ.items() if name != "TMUX"}
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=check, env=environment).stdout

    def shell(self, line):
        self.type(line)
        self.press("Enter")

    def start(self, *arguments, environment="", program=JITTOP):
        """Returns once the console has drawn or this run has ended, whatever else the shell has left on the screen."""
        self.runs += 1
        command = shlex.join([program, *map(str, arguments)])
        self.shell(f"clear; {environment} {command}; echo EXIT=$? RUN={self.runs}")
        ended = re.compile(rf"EXIT=\d+ RUN={self.runs}\b")
        wait_for(
            lambda: self.shows_console() or ended.search(self.screen()), lambda: f"jittop to start in\n{self.screen()}"
        )
        return self

    def shows_console(self):
        return self.tmux("display", "-p", "#{alternate_on}").strip() == "1" and self.screen().strip() != ""

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", key)
        return self

    def escape(self, until_gone):
        """Waits for the effect, since a key that follows Esc at once would read as a sequence."""
        return self.press("Escape").expect_no(until_gone)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)
        return self

    def click(self, x, y, button=0):
        """Presses and releases a button, in the encoding that the program has asked for."""
        if self.tmux("display", "-p", "#{mouse_sgr_flag}").strip() == "1":
            codes = f"\033[<{button};{x + 1};{y + 1}M\033[<0;{x + 1};{y + 1}m".encode()
        else:
            codes = b"".join(b"\033[M" + bytes([32 + code, 33 + x, 33 + y]) for code in (button, 3))
        self.tmux("send-keys", "-H", *(f"{code:02x}" for code in codes))
        return self

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def expect(self, pattern, timeout=30):
        wait_for(lambda: re.search(pattern, self.screen(), re.M), lambda: f"/{pattern}/ in\n{self.screen()}", timeout)
        return self

    def expect_no(self, pattern, timeout=60):
        wait_for(
            lambda: not re.search(pattern, self.screen(), re.M), lambda: f"no /{pattern}/ in\n{self.screen()}", timeout
        )
        return self

    def find(self, text):
        return next((line.index(text), y) for y, line in enumerate(self.screen().splitlines()) if text in line)

    def selected(self):
        return next(line for line in self.screen().splitlines() if line.startswith(">"))

    def program(self):
        """The pid of what the shell is running."""
        shell = self.tmux("display", "-p", "#{pane_pid}").strip()
        return int(wait_for(lambda: Path(f"/proc/{shell}/task/{shell}/children").read_text().split(), "a child")[0])

    def has_unread_keys(self):
        terminal = os.open(self.tmux("display", "-p", "#{pane_tty}").strip(), os.O_RDONLY | os.O_NOCTTY)
        try:
            return fcntl.ioctl(terminal, termios.FIONREAD, bytes(4)) != bytes(4)
        finally:
            os.close(terminal)

    def is_restored(self):
        modes = self.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}").strip()
        return modes == "001"

    def quit(self):
        return self.press("q").expect("EXIT=0")

    def close(self):
        self.tmux("kill-server", check=False)
