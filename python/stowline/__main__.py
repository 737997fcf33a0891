"""The `stowline` command of the wheel, and `python -m stowline`."""

from __future__ import annotations

import os
import signal
import sys
from typing import NoReturn

from stowline._program import find_program
from stowline.errors import ProgramError


def main() -> NoReturn:
    """Becomes the program, so that signals and the exit status are its own."""
    # Python ignores SIGPIPE, and that would outlast the exec: `| head` must end a query quietly.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        program = find_program()
        os.execv(program, [str(program), *sys.argv[1:]])
    except (ProgramError, OSError) as error:
        print(f"error: cannot start the program: {error}", file=sys.stderr)
        sys.exit(3)


if __name__ == "__main__":
    main()
