"""The dashboard: pages that the server renders, and a few small scripts that keep them live."""

from fastapi import APIRouter, Depends

from crawlproject.server.dashboard import (
    changes,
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
for part in (new_crawl, previews, history, jobs, results, data, changes, deliveries, explanation, schedules):
    router.include_router(part.router, dependencies=[Depends(sessions.require_session)])
