"""What every workflow script shares: a log, a receipt, and plain messages for users' mistakes."""

import atexit
import errno
import gc
import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crashflow.runtime.errors import InputError
from crashflow.runtime.locks import announce
from crashflow.runtime.receipts import Job

MESSAGES_DIR = Path(".snakemake/crashflow/messages")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_TURN = threading.Lock()


@contextmanager
def _receipted(job: Job) -> Iterator[None]:
    job.receipt.unlink(missing_ok=True)
    sources = job.sources()
    yield
    job.write_receipt(sources)


@contextmanager
def running_in_thread(log_path: str, params: Any, inputs: Any, outputs: Any) -> Iterator[None]:
    """Run the block of a `run:` rule, and leave a receipt. Snakemake's own log gets any error."""
    job = Job(log_path, dict(params.items()), list(map(str, inputs)), list(map(str, outputs)))
    # One at a time, since two threads that import the same packages can fail.
    with _TURN, _receipted(job):
        Path(log_path).write_bytes(b"")
        yield


@contextmanager
def running(rule: Any) -> Iterator[None]:
    """Log the job, end an `InputError` without a traceback, and leave a receipt if all goes well.

    `rule` is the object that Snakemake hands to a script.
    """
    log_path = rule.log[0]
    job = Job(log_path, dict(rule.params.items()), list(rule.input), list(rule.output))
    announce("job")
    # At exit, the collector's last pass over pandas' objects outlasts a small job's work.
    atexit.register(gc.freeze)
    logging.basicConfig(
        filename=log_path,
        filemode="w",
        encoding="utf-8",
        level=logging.INFO,
        format="%(asctime)s %(levelname)s %(message)s",
    )
    logging.captureWarnings(True)
    try:
        with _receipted(job):
            yield
    except InputError as error:
        logging.error("%s", error)
        # Snakemake follows a failure with its own lines; the workflow prints this after them.
        MESSAGES_DIR.mkdir(parents=True, exist_ok=True)
        (MESSAGES_DIR / "-".join(Path(log_path).parts[-2:])).write_text(str(error), "utf-8")
        sys.exit(1)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            sys.exit(
                "crashflow: the disk is full. Free some space and run again; finished steps "
                "are kept."
            )
        logging.exception("The job failed")
        raise


def take_messages() -> list[str]:
    """Return the distinct messages that failed jobs left, and clear them."""
    messages = []
    for path in sorted(MESSAGES_DIR.glob("*")):
        messages.append(path.read_text("utf-8"))
        path.unlink()
    return list(dict.fromkeys(messages))
