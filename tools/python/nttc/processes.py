"""Runs work in child processes, because native code can be stopped in no other way."""

import contextlib
import itertools
import os
import pickle
import select
import selectors
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import BinaryIO, Generic, NoReturn, TypeVar

from nttc._compiler import InternalError
from nttc.faults import fault_message

Result = TypeVar("Result")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_LENGTH_BYTES = 8
_in_child = False


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Puts off Ctrl-C and its like until the block ends."""
    # Python runs handlers in the main thread, whichever thread the signal came to.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [
        number for number in STOP_SIGNALS if is_main and signal.getsignal(number) is not None
    ]
    arrived: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: arrived.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])


def run_apart(work: Callable[[], Result]) -> Result:
    """Returns or raises what `work` does. An interrupt ends it at once."""
    if _in_child:
        return work()
    with contextlib.closing(run_all([work])) as results:
        return next(results)[1]


def run_all(works: Sequence[Callable[[], Result]]) -> Generator[tuple[int, Result], None, None]:
    """Gives each index and result as it is ready, with one process for each processor."""
    waiting, processors = enumerate(works), len(os.sched_getaffinity(0))
    running: dict[_Child[Result], int] = {}
    with selectors.PollSelector() as selector:
        try:
            while True:
                for index, work in itertools.islice(waiting, processors - len(running)):
                    with uninterrupted():
                        child = _Child(work)
                        running[child] = index
                    selector.register(child.pipe, selectors.EVENT_READ, child)
                if not running:
                    return
                for key, _ in selector.select():
                    selector.unregister(key.fileobj)
                    yield running[key.data], key.data.result()
                    del running[key.data]
        finally:
            with uninterrupted():
                for child in running:
                    child.end()


class _Child(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        reading, writing = os.pipe()
        self.pipe = os.fdopen(reading, "rb")
        with os.fdopen(writing, "wb") as answer:
            with warnings.catch_warnings():
                # The child takes no lock that another thread of the caller could hold.
                warnings.simplefilter("ignore", DeprecationWarning)
                self._pid = os.fork()
            if self._pid == 0:
                self.pipe.close()
                _serve(work, answer)

    def result(self) -> Result:
        length = int.from_bytes(self.pipe.read(_LENGTH_BYTES))
        data = self.pipe.read(length)
        code = self.end()
        if not data or len(data) < length:
            cause = signal.strsignal(-code) if code < 0 else f"status {code}"
            raise InternalError(fault_message(f"a child process ended early: {cause}"))
        value: Result
        value, error = pickle.loads(data)
        if error:
            raise error
        return value

    def end(self) -> int:
        """Returns the exit code."""
        status = 0
        # Where the caller ignores SIGCHLD, the system has already done away with the process.
        with uninterrupted(), contextlib.suppress(ProcessLookupError, ChildProcessError):
            if not self.pipe.closed:
                self.pipe.close()
                os.kill(self._pid, signal.SIGKILL)
                status = os.waitpid(self._pid, 0)[1]
        return os.waitstatus_to_exitcode(status)


def _serve(work: Callable[[], object], answer: BinaryIO) -> NoReturn:
    global _in_child
    try:
        _in_child = True
        # The parent decides what a signal means. Programs that the child starts get the default.
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        signal.set_wakeup_fd(-1)
        threading.Thread(target=_end_with_reader, args=(answer,), daemon=True).start()
        try:
            data = pickle.dumps((work(), None))
        except Exception as error:
            data = pickle.dumps((None, error))
        answer.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        answer.flush()
    finally:
        os._exit(0)


def _end_with_reader(answer: BinaryIO) -> NoReturn:
    """A parent that is killed leaves no child behind."""
    poll = select.poll()
    poll.register(answer, select.POLLERR)
    poll.poll()
    os._exit(1)
