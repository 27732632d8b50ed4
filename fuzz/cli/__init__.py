"""The command line. A command imports what it needs when it runs, so each starts quickly."""

import gc
import signal
import sys

from fuzz.runtime import tune_process


def main() -> int:
    tune_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        from fuzz.cli.app import execute

        return execute(sys.argv[1:])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        gc.freeze()  # spares the interpreter a last scan of all the IR
