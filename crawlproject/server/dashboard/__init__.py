"""The dashboard: pages that the server renders, and a few small scripts that keep them live."""

from fastapi import APIRouter, Depends

from crawlproject.server.dashboard import (
    changes,
    corrections,
    data,
    deliveries,
    explanation,
    history,
    jobs,
    new_crawl,
    previews,
    results,
    schedules,
    sessions,
    views,
)

router = APIRouter()
router.include_router(views.static_router)
router.include_router(sessions.router)
_JOB_PAGES = (jobs, results, data, corrections, changes, deliveries, explanation)
for part in (new_crawl, previews, history, *_JOB_PAGES, schedules):
    router.include_router(part.router, dependencies=[Depends(sessions.require_session)])
