"""Crawl again what a job crawled, to see what has changed."""

from __future__ import annotations

from crawlproject.model.errors import InvalidParameterError
from crawlproject.model.jobs import Job
from crawlproject.model.spec import JobSpec
from crawlproject.runner.preparation import restore_secrets
from crawlproject.service.service import Service
from crawlproject.store.webhooks import subscription_of

# The key would lead back to the same job, the cache would hide the changes, and other removals were accepted.
_LEFT_OUT = ("idempotency_key", "cache", "accept_removals")


def run_again(service: Service, job: Job) -> Job:
    """A new job with the same parameters, cookies, headers and webhook, which is compared with this one."""
    if job.source:
        raise InvalidParameterError(f"job {job.id} fetched nothing; run job {job.source} again instead")
    parameters = {name: value for name, value in job.parameters.items() if name not in _LEFT_OUT}
    spec = restore_secrets(service.home, job, JobSpec.parse(parameters | {"since": job.id}))
    # A hosted API's receiver expects that API's events, which the new job would not send.
    if not job.submission.dialect and (subscription := subscription_of(service.database, job)):
        spec = spec.model_copy(update={"webhook": subscription.webhook})
    return service.create(spec)
