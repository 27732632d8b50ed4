"""The command line. A command imports what it needs when it runs, so each starts quickly."""

import gc
import os
import signal
import sys

from fuzz.runtime import tune_process


def main() -> int:
    tune_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    from fuzz.cli.app import app
    from fuzz.cli.output import Exit, complain

    try:
        app(prog_name="irfuzz")
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except Exception as error:
        if os.environ.get("IRFUZZ_TRACEBACK"):
            raise
        complain(_explain(error))
    finally:
        gc.freeze()  # spares the interpreter a last scan of all the IR
    return Exit.ERROR


def _explain(error: Exception) -> str:
    from fuzz.campaign.faults import describe_exception
    from ircore import InputError

    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    message, place = describe_exception(error)
    return f"a fault in irfuzz itself or in a plugin, at {place}: {message} (IRFUZZ_TRACEBACK=1 shows more)"
