"""One run of the program as a child process: its pipes, its signals and its end."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import json
import os
import re
import select
import signal
import subprocess
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, cast

from stowline._program import find_program
from stowline.errors import ProgramError, StowlineError, UsageError, _from_report

_PIPE_BYTES = 1 << 20
_KEPT_MESSAGE_BYTES = 4096
# The program is asked to stop, and may first have to cancel a job in the warehouse.
_SECONDS_TO_STOP = 60
# Every report starts so. Rows and answers never do, since each of them is one line.
_REPORT_FIRST_LINE = b"{\n"
_REPORT_START = _REPORT_FIRST_LINE + b'  "report_version"'
_QUESTION = b"commit?\n"
_OPEN_KEY_FILE = re.compile(r"(?:--credentials=)?/proc/self/fd/(\d+)")

_running: weakref.WeakSet[Child] = weakref.WeakSet()


class Child:
    """Whenever it waits, it empties both output pipes, so that neither side can block for ever.

    It does so by polling: a reader thread would make the user's own forks unsafe.
    """

    def __init__(
        self, arguments: Sequence[str], variables: Mapping[str, str] | None = None
    ) -> None:
        program = find_program()
        # Such a path means the same in the program only if it inherits the descriptor.
        words = [word for word in arguments if word.startswith("--")]
        words += (variables or {}).values()
        inherited = [int(found[1]) for found in map(_OPEN_KEY_FILE.fullmatch, words) if found]
        try:
            # In a session of its own, Ctrl-C reaches Python alone, where the user may handle it.
            self._process = subprocess.Popen(
                [program, *arguments],
                env={**os.environ, **variables} if variables else None,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                pass_fds=inherited,
            )
        except OSError as error:
            if error.errno == errno.E2BIG:
                raise UsageError("the SQL or an option is too long for a command line") from None
            raise ProgramError(f"cannot start {program}: {error.strerror}") from error
        self._stdin = cast(IO[bytes], self._process.stdin)
        self._stdout = cast(IO[bytes], self._process.stdout)
        self._stderr = cast(IO[bytes], self._process.stderr)
        self._owner = os.getpid()
        self._messages = b""
        self.output = bytearray()
        _running.add(self)
        os.set_blocking(self._stdin.fileno(), False)
        # With room for a whole frame, the next one is made while the program reads this one.
        with contextlib.suppress(AttributeError, OSError):
            fcntl.fcntl(self._stdin, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def write(self, data: bytes | memoryview) -> None:
        """Sends all of `data`, as fast as the program takes it."""
        if os.getpid() != self._owner:
            raise UsageError("this load belongs to the process that started it, not to its fork")
        rest = memoryview(data).cast("B")
        while rest:
            try:
                if self._wait(to_write=True):
                    rest = rest[os.write(self._stdin.fileno(), rest) :]
            except BlockingIOError:
                continue
            except BrokenPipeError:
                raise self._early_end() from None

    def read_answer(self) -> Any:
        """The next line of the output, as JSON."""
        end = self._wait_for_line()
        if end < 0 or self.output.startswith(_REPORT_FIRST_LINE):
            raise self._early_end()
        line = self.output[:end]
        del self.output[: end + 1]
        return json.loads(line)

    def is_reporting(self) -> bool:
        """Waits for more output, and tells whether the answers have ended."""
        self._wait_for_line()
        return self._stdout.closed or self.output.startswith(_REPORT_FIRST_LINE)

    def finish(self) -> bytearray:
        """Waits for the end, and gives the unread output or raises the program's error."""
        while not (self._stdout.closed and self._stderr.closed):
            self._wait()
        status = self._process.wait()
        self.close_pipes()
        if status != 0:
            raise self._failure(status)
        return self.output

    def run(self) -> bytearray:
        """As `finish`, but leaves no process behind if the wait is interrupted."""
        try:
            return self.finish()
        finally:
            self.stop()

    def attend(self, should_stop: Callable[[], bool], agree: Callable[[], None]) -> bytearray:
        """As `run`, for a caller whose signal handler only sets a flag.

        `agree` is called before the program gets its answer to `--ask`.
        """
        try:
            while not self._stdout.closed:
                if should_stop():
                    self._stdin.close()
                    self._process.terminate()
                    break
                if self.output == _QUESTION:
                    self.output.clear()
                    agree()
                    self.write(b"\n")
                with contextlib.suppress(TimeoutError):
                    self._wait(seconds=0.1)
            return self.finish().removeprefix(_QUESTION)
        finally:
            self.stop()

    def stop(self) -> None:
        """Ends the program unless it has ended, and waits until it has cleaned up."""
        if os.getpid() != self._owner or self._process.returncode is not None:
            return
        try:
            self._stdin.close()
            self._process.terminate()
            with contextlib.suppress(TimeoutError):
                while not (self._stdout.closed and self._stderr.closed):
                    self._wait(seconds=_SECONDS_TO_STOP)
        finally:
            # It has ended by now, unless it hangs or a second Ctrl-C came.
            self._process.kill()
            self._process.wait()
            self.close_pipes()

    def report(self) -> dict[str, Any] | None:
        """The report at the end of the output, if there is a whole one."""
        start = self.output.rfind(_REPORT_START)
        try:
            return None if start < 0 else cast("dict[str, Any]", json.loads(self.output[start:]))
        except ValueError:
            return None

    def close_pipes(self) -> None:
        for pipe in (self._stdin, self._stdout, self._stderr):
            pipe.close()

    def _wait_for_line(self) -> int:
        """Where the output's first line ends, or -1 if the output has ended without one."""
        while (end := self.output.find(b"\n")) < 0 and not self._stdout.closed:
            self._wait()
        return end

    def _wait(self, *, to_write: bool = False, seconds: float | None = None) -> bool:
        """Waits for any pipe, reads what has come, and tells whether a write can go on."""
        poll = select.poll()
        outputs = {pipe.fileno(): pipe for pipe in (self._stdout, self._stderr) if not pipe.closed}
        for descriptor in outputs:
            poll.register(descriptor, select.POLLIN)
        if to_write:
            poll.register(self._stdin, select.POLLOUT)
        events = poll.poll(None if seconds is None else seconds * 1000)
        if not events:
            raise TimeoutError
        can_write = False
        for descriptor, event in events:
            if descriptor in outputs:
                self._read(outputs[descriptor])
            elif event & (select.POLLERR | select.POLLHUP):
                # Not left to the write, which ends a process that does not ignore SIGPIPE.
                raise BrokenPipeError
            else:
                can_write = True
        return can_write

    def _read(self, pipe: IO[bytes]) -> None:
        data = pipe.read(1 << 16)
        if not data:
            pipe.close()
        elif pipe is self._stdout:
            self.output += data
        else:
            self._messages = (self._messages + data)[-_KEPT_MESSAGE_BYTES:]

    def _early_end(self) -> StowlineError:
        self._stdin.close()
        try:
            self.finish()
        except StowlineError as error:
            return error
        return self._failure(0)

    def _failure(self, status: int) -> StowlineError:
        report = self.report()
        if report and "error" in report:
            return _from_report(report["error"])
        if status < 0:
            how = f"was ended by signal {-status} ({signal.strsignal(-status)})"
        else:
            how = f"ended with status {status} and no report"
        said = self._messages.decode(errors="replace").strip()
        message = f"the stowline program {how}" + (f": {said}" if said else "")
        return ProgramError(message, returncode=status)


def _disown_after_fork() -> None:
    # A fork that kept the pipe open would hide this process's death from the program.
    for child in list(_running):
        child.close_pipes()


os.register_at_fork(after_in_child=_disown_after_fork)
