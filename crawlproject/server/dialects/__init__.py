"""The wire formats of the hosted crawl APIs."""

from fastapi import APIRouter, Depends, Response

from crawlproject.server.api.guard import PREFIX, PROBLEM_REPLIES, require_key
from crawlproject.server.bodies import json_reply
from crawlproject.server.dependencies import TheService
from crawlproject.server.dialects import firecrawl, scrapegraph, spidra, zenrows
from crawlproject.server.dialects.signatures import webhook_secrets
from crawlproject.webhooks.formats import WebhookFormat

router = APIRouter()
WEBHOOK_FORMATS: dict[str, WebhookFormat] = {}
for vendor in (zenrows, scrapegraph, spidra, firecrawl):
    WEBHOOK_FORMATS[vendor.DIALECT] = vendor.webhook_message
    for part in vendor.ROUTERS:
        router.include_router(part, include_in_schema=False)


@router.get(
    f"{PREFIX}/webhook-secrets", tags=["Webhooks"], dependencies=[Depends(require_key)], responses=PROBLEM_REPLIES
)
def get_webhook_secrets(service: TheService) -> Response:
    """What each format's verifier takes."""
    return json_reply(webhook_secrets(service.database), headers={"Cache-Control": "no-store"})
