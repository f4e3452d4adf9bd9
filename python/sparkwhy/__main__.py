"""The `sparkwhy` command."""

import signal
import sys

from sparkwhy import _core


def main() -> None:
    # Python's handler would put Ctrl-C off until the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_core.main(["sparkwhy", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
