"""Long work in a thread. A page asks how far it has come, so the work outlasts a reload, and can be stopped."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kemrp.classroom.errors import TranslatableError
from kemrp.core.errors import KemrpError
from kemrp.core.messages import translatable
from kemrp.core.progress import retry_watcher
from kemrp.core.threads import Cancelled, stop_if_cancelled, stopped_by
from kemrp.core.verdicts import Diagnosis
from kemrp.traces.spans import Span

_MOST_AT_ONCE, _MOST_KEPT = 64, 1000


@dataclass
class Job:
    doing: str
    """In English, as the catalogue has it."""
    subject: str = ""
    """The problem or the question that was sent."""
    stages: list[str] = field(default_factory=list)
    count: str = ""
    reply: str = ""
    retry: tuple[int, float] | None = None
    """The next try's number, and the seconds until it."""
    stop: threading.Event = field(default_factory=threading.Event)
    has_ended: bool = False
    error: Exception | None = None
    address: str = ""
    """The page with the result, if that is another."""
    diagnosis: Diagnosis | None = None

    @property
    def is_running(self) -> bool:
        return not (self.has_ended or self.stop.is_set())

    def hear_token(self, token: str) -> None:
        """An empty token stands for the start of another stage."""
        self.reply, self.retry = token and self.reply + token, None

    def hear_span(self, span: Span) -> None:
        if span.kind == "node":
            self.stages.append(span.name)

    def hear_count(self, count: str) -> None:
        stop_if_cancelled()
        self.count, self.retry = count, None

    def hear_retry(self, attempt: int, seconds: float) -> None:
        stop_if_cancelled()
        self.retry = attempt + 1, max(1, seconds)


class Jobs:
    """At most one for each key, which names the place where it is shown."""

    def __init__(self) -> None:
        self._jobs, self._lock = dict[str, Job](), threading.Lock()

    def start(self, key: str, job: Job, work: Callable[[Job], object]) -> None:
        with self._lock:
            running = [name for name, each in self._jobs.items() if each.is_running]
            if key in running or len(running) >= _MOST_AT_ONCE:
                raise TranslatableError(translatable("Earlier work is still running. Wait for it, or stop it."))
            if len(self._jobs) >= _MOST_KEPT:
                self._jobs = {name: self._jobs[name] for name in running}
            self._jobs[key] = job
        threading.Thread(target=_run, args=(job, work), name="kemrp job", daemon=True).start()

    def to_show(self, key: str) -> Job | None:
        """The job as it stands now, since it may end while its page is being made. One that is over is shown once."""
        with self._lock:
            if not (job := self._jobs.get(key)):
                return None
            now = replace(job)
            return now if now.is_running else self._jobs.pop(key)

    def stop(self, key: str) -> None:
        if job := self._jobs.get(key):
            job.stop.set()


def _run(job: Job, work: Callable[[Job], object]) -> None:
    retry_watcher.set(job.hear_retry)
    try:
        with stopped_by(job.stop):
            work(job)
    except Cancelled:
        pass
    except Exception as error:
        job.error = error
        if not isinstance(error, KemrpError):
            logging.getLogger("kemrp").error("%s: %s", type(error).__name__, error)
    finally:
        job.has_ended = True
