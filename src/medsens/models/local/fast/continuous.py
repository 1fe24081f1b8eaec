"""Generation for Llama-style models, in one batch that is refilled as replies finish."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from os.path import commonprefix

from torch import Tensor

from medsens.models.local.chat import Chat, Job, score_labels
from medsens.models.local.fast.llama import Llama
from medsens.models.local.fast.prefill import Prefill, Trace
from medsens.models.local.fast.rows import Rows, affordable_pages, pages_for
from medsens.models.local.options import Tokens, overflow
from medsens.runtime.batches import token_budget

_MOST_OPENINGS = 8
_USUAL_REPLY = 48  # tokens, until replies have been seen


class ContinuousEngine:
    def __init__(self, model: Llama, chat: Chat) -> None:
        self.model, self.chat = model, chat
        self.batch_size = 64 if model.device.type == "cpu" else 1024
        self._prefill = Prefill(model)
        self._written: dict[Tokens, Tokens] = {}  # the last run's replies, by prompt
        self._replies, self._reply_tokens = 1, _USUAL_REPLY

    def run(self, jobs: list[Job], batch_size: int, in_order: bool) -> Iterator[Job]:
        if in_order:  # repeats, which reuse nothing that was computed before
            self._prefill.forget()
        else:  # neighbours then share the longest prefixes
            jobs, self._written = sorted(jobs, key=lambda job: job.tokens), {}
        openings = _assign_openings(jobs)
        needs = sorted((_pages(job, job.limit) for job in jobs if job.limit), reverse=True)
        pages = min(sum(needs[:batch_size]), max([affordable_pages(self.model), *needs]))
        waiting: deque[Job] = deque(jobs)
        live: list[Job] = []
        try:
            traces = self._prefill.pin(openings)
            rows = Rows(self.model, traces if needs else [], pages)
            while waiting or live:
                # Waiting for several free rows makes each prefill large enough to be efficient.
                roomy = (batch_size - batch_size // 8, pages - pages // 8)
                while any(self._fitting(waiting, live, *roomy)):
                    yield from self._admit(waiting, live, rows, batch_size)
                while not rows.can_step():  # replies ran long, so the newest starts again later
                    rows.remove(-1)
                    waiting.appendleft(live.pop())
                    waiting[0].written.clear()
                if live:
                    yield from self._step(live, rows)
        except BaseException:
            self._prefill.forget()
            raise

    def _fitting(
        self, waiting: deque[Job], live: list[Job], most_rows: int, most_pages: int
    ) -> Iterator[Job]:
        """The next jobs that fit beside the live ones, if replies are of the usual length."""
        usual = self._reply_tokens // self._replies

        def needed(job: Job) -> int:
            expected = max(usual, len(job.written), len(self._draft(job)) - len(job.tokens))
            return _pages(job, expected) if job.limit else 0

        pages = None
        for job in islice(waiting, max(0, most_rows - len(live))):
            is_alone = pages is None and not live
            pages = needed(job) + (sum(map(needed, live)) if pages is None else pages)
            if pages > most_pages and not is_alone:
                return
            yield job

    def _admit(
        self, waiting: deque[Job], live: list[Job], rows: Rows, batch_size: int
    ) -> Iterator[Job]:
        admitted: list[tuple[Job, list[Trace]]] = []
        for job in self._fitting(waiting, live, batch_size, rows.pages):
            reads = job.reads(self._draft(job) if job.limit else ()).items()
            admitted.append((job, [self._prefill.add(own, first) for own, first in reads]))
            if self._prefill.queued_tokens >= token_budget(self.model.device.type):
                break
        logits = self._prefill.run()
        score_labels([(job, t.tokens, t.offset) for job, own in admitted for t in own], logits)
        self._begin([(job, traces[0]) for job, traces in admitted if job.limit], logits)
        for job, traces in admitted:
            waiting.popleft()
            if self.chat.is_done(job):
                yield self._finished(job)
            else:
                rows.add(traces[0], job.opening, len(job.tokens) + len(job.written) - 1)
                live.append(job)

    def _draft(self, job: Job) -> Tokens:
        """The prompt and a guess at its reply, whose tokens can all be checked in one pass.

        A repeat's reply is most likely the earlier one, and any other begins with the prefix.
        """
        if job.prompt.repeat and not job.prompt.temperature and job.tokens in self._written:
            return job.tokens + self._written[job.tokens][: job.limit][:-1]
        return job.stem if job.stem[: len(job.tokens)] == job.tokens else job.tokens

    def _begin(self, drafts: list[tuple[Job, Trace]], logits: Tensor) -> None:
        """Write for as long as the model's own tokens are those of the draft."""
        while drafts:
            at = [trace.offset + len(job.tokens) + len(job.written) - 1 for job, trace in drafts]
            _write([job for job, _ in drafts], logits[at])
            drafts = [
                (job, trace)
                for job, trace in drafts
                if not self.chat.is_done(job) and trace.begins_with((*job.tokens, *job.written))
            ]

    def _step(self, live: list[Job], rows: Rows) -> Iterator[Job]:
        _write(live, rows.step([job.written[-1] for job in live]))
        for row in reversed(range(len(live))):
            if self.chat.is_done(live[row]):
                rows.remove(row)
                yield self._finished(live.pop(row))

    def _finished(self, job: Job) -> Job:
        if job.limit and not job.prompt.repeat:
            self._written[job.tokens] = tuple(job.written)
            self._replies += 1
            self._reply_tokens += len(job.written)
        return job


def _assign_openings(jobs: list[Job]) -> list[Tokens]:
    """Give jobs whose earlier turns are alike, as with one worked example, their common tokens."""
    alike: dict[object, list[Job]] = defaultdict(list)
    for job in jobs:
        alike[tuple(turn.content for turn in job.prompt.messages[:-1])].append(job)
    groups = sorted(alike.values(), key=len, reverse=True)
    common = [group for group in groups[:_MOST_OPENINGS] if len(group) > 1]
    rest = [job for group in groups[len(common) :] for job in group]
    for group in (*common, rest):
        opening = commonprefix([job.tokens for job in group]) if group[1:] else ()
        for job in group:
            job.opening = tuple(opening)
    return sorted({job.opening for job in jobs} - {()})


def _pages(job: Job, reply_tokens: int) -> int:
    return pages_for(len(job.tokens) - len(job.opening) + min(job.limit, reply_tokens))


def _write(jobs: list[Job], logits: Tensor) -> None:
    logits = logits.float()
    for row, job in enumerate(jobs):
        if job.prompt.temperature:
            logits[row] = job.with_noise(logits[row])
    best = logits.numpy() if logits.is_cpu else logits  # NumPy's argmax is ten times as fast
    are_finite = logits.amax(-1).isfinite().tolist()
    for job, token, finite in zip(jobs, best.argmax(-1).tolist(), are_finite, strict=True):
        if not finite:
            raise overflow(job.prompt)
        job.written.append(token)
