"""What became of one URL in a job."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from crawlproject.records.errors import InvalidParameterError, JobNotFoundError
from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.report.listing import record_data, record_facts
from crawlproject.report.reasons import REASONS
from crawlproject.scope.area import is_host_name
from crawlproject.scope.rules import LinkRules
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.results import Results
from crawlproject.text.formatting import counted
from crawlproject.urls import page_url, split, typed_url, without_anchor

# It starts with a name that has no port or scheme, as `docs/install` and `secret.html` do.
_FIRST_NAME = re.compile(r"([\w%.~-]+)(?:[/?#]|$)")


@dataclass(frozen=True, slots=True)
class Explanation:
    url: str
    # A URL state, or "unseen".
    state: str
    explanation: str
    record: UrlRecord | None = None

    @property
    def data(self) -> dict[str, Any]:
        facts = record_data(self.record) if self.record else {}
        return facts | {"url": self.url, "state": self.state, "explanation": self.explanation}


def explain(job: Job, results: Results, text: str) -> Explanation:
    """`text` is a URL, or a path on the start page's site."""
    answer = _explain_state(job, results, text.strip())
    if job.source and answer.record is None:
        return _in_source(job, results, text, answer)
    url = answer.record.url if answer.record else answer.url
    change = next((change for change, urls in results.changed_urls().items() if url in urls), None)
    if change is None and job.progress.changes and answer.state == "returned":
        change = "unchanged"
    if change is None or job.progress.compared_with is None:
        return answer
    return replace(answer, explanation=f"{answer.explanation}\nSince job {job.progress.compared_with}: {change}.")


def _in_source(job: Job, results: Results, text: str, own: Explanation) -> Explanation:
    """A job that extracts has only the pages that its source returned."""
    try:
        source = JobStore(results.database).find(job.source or "")
    except JobNotFoundError:
        sentence = f"{own.url} is not among the pages that this job took from job {job.source}, which has been deleted."
        return replace(own, explanation=sentence)
    answer = explain(source, Results(results.database, source), text)
    opening = f"This job has only the stored pages of job {source.id}."
    if answer.state == "returned":
        return replace(own, explanation=f"{opening} That job returned {answer.url} later; extract from it again.")
    return replace(answer, explanation=f"{opening} There:\n{answer.explanation}")


def _explain_state(job: Job, results: Results, text: str) -> Explanation:
    spec = JobSpec.stored(job.parameters)
    rules = LinkRules(spec)
    start_url = job.progress.start_url or job.url
    # Whether /blog stood for a folder depended on its links. The stored scope has the answer.
    folder = start_url.partition("?")[0] + "/"
    rules.move_to(start_url, [folder + "page"] if (job.progress.scope or "").startswith(folder) else [], None)
    url = _url_meant(text, rules, results)
    parts = split(url)
    spellings = [url, without_anchor(url)]
    if rules.area.is_start_site(parts):
        spellings.append(rules.start.origin + url.removeprefix(parts.origin))
    for spelling in spellings:
        key = rules.key(spelling)
        if records := results.records_of(key, spelling):
            record = records[0]
            sentence = _verdict(job, results, rules, record)
            if record.key != key:
                sentence = f"{url} was seen only as the target of {record.url}.\n{sentence}"
            return Explanation(url, record.state, sentence, record)
    lines = [_unseen(job, spec, rules, url)]
    # People leave out or add a final slash, and servers may tell the two apart.
    twin = url.removesuffix("/") if url.endswith("/") else url + "/"
    if parts.path != "/" and not parts.query:
        lines += [_verdict(job, results, rules, record) for record in results.records_of(rules.key(twin), twin)[:1]]
    return Explanation(url, "unseen", "\n".join(lines))


def _url_meant(text: str, rules: LinkRules, results: Results) -> str:
    if (first := _FIRST_NAME.match(text)) and first[1] != rules.start.authority:
        # `notes.md` could be a host, so what the job has seen decides first.
        for path in (f"/{text}", rules.area.folder + text):
            if (url := page_url(rules.start.origin, path)) and results.records_of(rules.key(url), url):
                return url
        text = text if is_host_name(first[1]) else f"/{text}"
    try:
        on_site = page_url(rules.start.origin, text) if text.startswith("/") else None
        return on_site or typed_url(text)
    except ValueError as error:
        raise InvalidParameterError(f"url: {error}") from None


def _verdict(job: Job, results: Results, rules: LinkRules, record: UrlRecord) -> str:
    if record.state == "returned":
        place = "with no depth, as only a sitemap leads to it" if record.depth is None else f"at depth {record.depth}"
        verdict = f"was returned, {place}"
    elif record.state == "navigation":
        verdict = f"is navigation: it was read for its links and not returned, as {_why_navigation(job, rules, record)}"
    elif record.state == "failed":
        verdict = f"failed ({record.reason})"
    elif record.state == "waiting":
        verdict = f"is waiting: the job {_why_waiting(job)}"
    elif record.state == "redirected":
        verdict = "is a redirect"
    else:
        verdict = f"was skipped ({record.reason}): {REASONS[record.reason or ''].meaning}"
    lines = [f"{record.url} {verdict}.", *(f"  {fact}" for fact in record_facts(record))]
    if record.state == "skipped" and (remedy := REASONS[record.reason or ""].remedy):
        lines.append(f"To get it: {remedy}.")
    if record.state == "redirected" and record.target:
        target = results.records_of(rules.key(record.target), record.target)[0]
        if target.state != "redirected":
            lines.append(_verdict(job, results, rules, target))
    return "\n".join(lines)


def _why_navigation(job: Job, rules: LinkRules, record: UrlRecord) -> str:
    if not rules.wants(record.url):
        return "a not: pattern of keep matches it" if rules.excepts(record.url) else "no keep pattern matches it"
    if skip := rules.pattern_refusal(record.url):
        return REASONS[skip.reason].meaning
    if job.parameters.get("instruction") and job.progress.kinds:
        return f"the instruction asks for {job.progress.understood_as}"
    return "it has no content of its own"


def _why_waiting(job: Job) -> str:
    if job.status in ("queued", "running"):
        return "has not come to it yet"
    return f"ended first ({job.stop_reason or job.status}); `crawlproject resume {job.id}` goes on"


def _unseen(job: Job, spec: JobSpec, rules: LinkRules, url: str) -> str:
    if spec.url is None:
        return f"{url} was never seen: it is not in the job's list of URLs."
    sentence = f"{url} was never seen: no page or sitemap that the job read links to it."
    if skip := rules.refusal(url, may_leave_path=True):
        return f"{sentence} It would be skipped ({skip.reason}): {REASONS[skip.reason].meaning}."
    if job.progress.waiting:
        return f"{sentence} {counted(job.progress.waiting, 'page that is', 'pages that are')} still waiting may."
    return sentence
