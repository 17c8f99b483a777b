"""Join the admission of a job that has an instruction to the models, and to their stored answers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from crawlproject.crawling.frontier.focused_admission import FocusedAdmission, focused_admission_for
from crawlproject.crawling.frontier.model_answers import ModelAnswers, ModelAsker
from crawlproject.crawling.frontier.url_states import UrlStates
from crawlproject.crawling.guard import Guard
from crawlproject.crawling.run_parts import RunParts
from crawlproject.scope.rules import LinkRules
from crawlproject.store.jobs.consultations import ConsultationLog

if TYPE_CHECKING:
    from crawlproject.llm.client import LanguageModel


def set_up_focus(
    parts: RunParts,
    rules: LinkRules,
    model: LanguageModel | None,
    is_at_start: bool,
    guard: Guard,
    on_answer: Callable[[], None],
) -> tuple[ModelAsker, Callable[[UrlStates], FocusedAdmission] | None]:
    """What asks the models, and what makes the admission. That is None if the instruction asks for all pages."""

    def save(key: str, answer: str) -> None:
        guard.run(log.add, key, answer)
        consultations.answers[key] = answer

    log = ConsultationLog(parts.database, parts.job)
    asker = ModelAsker(model, save, partial(guard.run, on_answer))
    consultations = ModelAnswers(log.all(), model is not None and is_at_start, asker.ask)
    return asker, focused_admission_for(parts.spec, rules, parts.job.progress, consultations)
