"""The optional models: the real embedding model, and a scripted language model."""

import orjson
import pytest

from crawlproject.focus.models.files import SETTING
from crawlproject.records.language_models import ModelError
from tests.focus.sites import job_board, magazine, shop
from tests.focus.steered_run import SteeredRun, numbers_of


class ScriptedModel:
    """Each answer names its sections, and the last is repeated."""

    def __init__(self, *answers, can_read=True):
        self.answers, self.can_read = list(answers), can_read

    async def aask(self, question):
        if isinstance(script := self.answers.pop(0) if self.answers[1:] else self.answers[0], Exception):
            raise script
        answer = {
            key: names if key == "topic" else numbers_of(question.material, *names) for key, names in script.items()
        }
        material = orjson.loads(question.material)
        holders = [each["number"] for each in material["sections"] if material["find"] in each.get("samples", ())]
        answer["found"] = holders[0] if self.can_read else -1
        question.check(answer)
        return answer


def test_the_embedding_model_finds_the_sites_words_and_resume_hears_the_same(monkeypatch):
    instruction, stored = "Blades", {}
    assert SteeredRun(shop(), instruction).paths == []
    monkeypatch.delenv(SETTING)
    run = SteeredRun(shop(), instruction, stored=stored)
    assert set(run.paths) == {path for path in shop() if path.startswith("/p/kn")}
    monkeypatch.setenv(SETTING, "none")
    assert SteeredRun(shop(), instruction, stored=stored).paths == run.paths


@pytest.mark.parametrize("instruction", ["Dentists", "Pages about knitting"])
def test_a_loose_likeness_of_meaning_returns_nothing(monkeypatch, instruction):
    monkeypatch.delenv(SETTING)
    site = {path.replace("/news", "/docs"): body.replace("/news", "/docs") for path, body in magazine().items()}
    assert SteeredRun(site, instruction).paths == []


def test_no_model_is_loaded_for_words_that_the_site_uses():
    assert SteeredRun(shop(), "Garden").questions == []


@pytest.mark.parametrize(("folder", "cause"), [("empty", "lacks config.json"), ("damaged", "could not be loaded")])
def test_a_model_folder_that_does_not_work_is_named_and_the_job_goes_on(monkeypatch, tmp_path, folder, cause):
    for name in ("config.json", "tokenizer.json", "model.safetensors") if folder == "damaged" else ():
        (tmp_path / name).write_text("{}")
    monkeypatch.setenv(SETTING, str(tmp_path))
    run = SteeredRun(shop(), "Individual gadget pages", "/c/kettles")
    assert len(run.paths) == 10
    assert "without the embedding model" in run.notes
    assert cause in run.notes


def test_a_language_model_chooses_from_the_outline_and_resume_hears_the_same():
    stored, model = {}, ScriptedModel({"wanted": ["/company/*"]})
    run = SteeredRun(job_board(), "Who is hiring?", stored=stored, model=model)
    assert set(run.paths) == {path for path in job_board() if path.startswith("/company/")}
    assert [question.subject for question in run.questions].count("sections") == 1
    resumed = SteeredRun(job_board(), "Who is hiring?", stored=stored)
    assert (resumed.paths, resumed.requests) == (run.paths, [])


def test_a_language_model_may_have_a_page_opened_before_it_chooses():
    model = ScriptedModel({"wanted": [], "open": ["News"]}, {"wanted": ["/news/*"]})
    run = SteeredRun(magazine(), "Blog", model=model)
    assert {path.split("/")[1] for path in run.paths} == {"news"}
    assert [question.subject for question in run.questions].count("sections") == 2


def test_a_language_models_topic_narrows_a_section():
    model = ScriptedModel({"wanted": ["/view/id=*"], "topic": ["data engineer"]})
    run = SteeredRun(job_board(), "Technical jobs", model=model)
    assert set(run.paths) == {path for path, body in job_board().items() if "<h1>Data" in body}


def test_a_language_model_rules_sections_out():
    model = ScriptedModel({"wanted": ["the whole site"], "unwanted": ["/news/", "/kitchen/"]})
    run = SteeredRun(magazine(), "Each personal musing", model=model)
    assert {path.split("/")[1] for path in run.paths} - {"about"} == {"blog"}


@pytest.mark.parametrize("answer", [ModelError("model_unreachable", "down"), {"wanted": []}])
def test_words_and_structure_take_over_from_a_language_model_that_is_no_help(answer):
    run = SteeredRun(job_board(), "Job postings", model=ScriptedModel(answer))
    assert len(run.paths) == 20
    assert "words and structure decided" in run.notes


def test_a_language_model_that_cannot_look_up_a_title_does_not_choose():
    run = SteeredRun(job_board(), "Job postings", model=ScriptedModel({"wanted": ["/company/*"]}, can_read=False))
    assert len(run.paths) == 20
    assert "misread the site's outline" in run.notes


@pytest.mark.parametrize(("wanted", "differs"), [("/company/*", True), ("/view/id=*", False)])
def test_a_note_says_when_a_language_model_chose_other_pages_than_the_scorer(wanted, differs):
    run = SteeredRun(job_board(), "Job postings", model=ScriptedModel({"wanted": [wanted]}))
    assert ("Words and structure alone would have chosen" in run.notes) == differs
