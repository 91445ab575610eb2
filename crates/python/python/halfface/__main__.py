"""The command `halfface`."""

import signal
import sys

from . import _native


def main() -> None:
    """Run the command with this process's arguments."""
    # Python would see Ctrl-C only once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["halfface", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
