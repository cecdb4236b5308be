"""The `nttc` command: whatever happens, it ends in an exit status and no traceback."""

import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import nttc
from nttc.commands.console import BAD_INPUT, CHECK_FAILED, OWN_FAULT, prepare, tell
from nttc.faults import fault_message


def main(arguments: Sequence[str] | None = None) -> int:
    # Unwinding the stack, as Ctrl-C does, ends child processes and removes temporary files.
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    try:
        for number in fatal if arguments is None else ():
            signal.signal(number, _exit_on_signal)
        return _run(arguments)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        # What argparse could not print would fail again as Python exits.
        tell("", end="")


def _exit_on_signal(number: int, _: object) -> NoReturn:
    sys.exit(128 + number)


def _run(arguments: Sequence[str] | None) -> int:
    prepare()
    # Loading the compiler takes long enough to be interrupted.
    from nttc.commands.arguments import parse

    try:
        options = parse(arguments)
        status: int = options.run(options)
        return status
    except (nttc.SpecError, nttc.OutputError) as error:
        return _fail(error, BAD_INPUT)
    except (nttc.ToolchainError, nttc.FirmwareError) as error:
        return _fail(f"nttc: error: {error}", BAD_INPUT)
    except nttc.SimulationError as error:
        return _fail(f"nttc: error: {error}", CHECK_FAILED)
    except nttc.InternalError as error:
        return _fail(error, OWN_FAULT)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(
            f"{error.filename or 'nttc'}: error: cannot write: {error.strerror or error}\n"
            "  Choose a place that you may write to, with room for the output.",
            BAD_INPUT,
        )
    except Exception as error:
        if sys.flags.dev_mode:  # PYTHONDEVMODE=1 shows where.
            raise
        return _fail(fault_message(repr(error)), OWN_FAULT)


def _fail(message: object, status: int) -> int:
    tell(message)
    return status
