import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from kbc.config import LocalModelSettings
from kbc.models.local import LocalModels, load_local_models
from kbc.models.resident import resident_runner
from kbc.models.result_cache import ResultCache
from kbc.query.retrieve import prepare, retrieve

SETTINGS = LocalModelSettings()


def test_the_environment_turns_the_models_off(tmp_path, monkeypatch):
    (tmp_path / "sentence_transformers.py").write_text("raise ImportError", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert load_local_models(SETTINGS, None) is None
    monkeypatch.delenv("KBC_LOCAL_MODELS")
    assert load_local_models(SETTINGS, None).settings == SETTINGS


def test_a_broken_install_warns_once_and_leaves_the_lexical_path(indexed, notes, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    models, index = LocalModels(SETTINGS, None), indexed(notes)
    for question in ("weighs", "written"):
        assert retrieve(index, question, models=models) == retrieve(index, question)
    [warning] = caplog.records
    assert warning.name == "kbc"
    assert SETTINGS.reranker in warning.message


def test_models_that_are_set_to_nothing_are_silent(indexed, notes, caplog):
    models, index = LocalModels(LocalModelSettings("", "", ""), None), indexed(notes)
    prepare(index, models, print)
    assert retrieve(index, "weighs", models=models) == retrieve(index, "weighs")
    assert (models.entail([("a", "b")]), models.similar_pairs(["a", "b"]), caplog.records) == (None, [], [])


@pytest.mark.parametrize(
    ("text", "question"),
    [("鏡は重い。鏡は丸い。", "鏡"), ("Der Sensor ist rund. Der Sensor ist klein.", "Sensor")],
)
def test_english_models_are_not_asked_about_other_languages(indexed, monkeypatch, caplog, text, question):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    english_only = replace(SETTINGS, multilingual_embedding="", multilingual_reranker="")
    models, index = LocalModels(english_only, None), indexed({"N": text})
    prepare(index, models, print)
    assert retrieve(index, question, models=models) == retrieve(index, question)
    assert models.entail([(text, text)]) == [(0, 1, 0)]
    assert not caplog.records


def test_a_corrupt_cache_is_made_anew(tmp_path):
    path = tmp_path / "cache.sqlite"
    path.write_bytes(b"not a database" * 100)
    ResultCache(path).put({b"key": b"value"})
    assert ResultCache(path).get([b"key", b"other"]) == {b"key": b"value"}


def test_a_cache_that_cannot_be_written_works_in_memory(tmp_path):
    (tmp_path / "file").touch()
    cache = ResultCache(tmp_path / "file" / "cache.sqlite")
    cache.put({b"key": b"value"})
    assert cache.get([b"key"]) == {b"key": b"value"}


def test_writers_share_a_cache(tmp_path):
    keys = [b"%d" % number for number in range(1200)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: ResultCache(tmp_path / "c").put({key: key for key in keys[n::8]}), range(8)))
    assert ResultCache(tmp_path / "c").get(keys) == {key: key for key in keys}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def models(cache):
    return LocalModels(SETTINGS, cache)


@pytest.mark.models
def test_entailment_is_in_the_promised_order_and_cached_for_other_processes(models, cache, capfd):
    premise = "A man is playing a guitar."
    pairs = [(premise, "A man plays an instrument."), (premise, "The man is famous."), (premise, "Nobody is playing.")]
    verdicts = models.entail(pairs)
    assert [verdict.index(max(verdict)) for verdict in verdicts] == [0, 1, 2]
    assert capfd.readouterr().out == ""
    script = (
        "import sys, pathlib; from kbc.models.local import *;"
        f"print(load_local_models(LocalModelSettings(), pathlib.Path(sys.argv[1])).entail({pairs}));"
        "assert not {'torch', 'numpy'} & set(sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, cache], text=True).strip() == str(verdicts)


@pytest.mark.models
def test_similar_names(models):
    names = ["Neural network", "Python 2", "Kettle", "Neural networks", "Python 3", "梅雨", "台風"]
    assert models.similar_pairs(names) == [(0, 3)]


@pytest.mark.models
def test_vectors_find_a_passage_without_a_shared_word_and_are_made_once(indexed, notes, sentences, models):
    index, question = indexed(notes), "Does bad visibility from mist ever block highways?"
    assert retrieve(index, question, models=models).hits == []
    reports = []
    for _ in range(2):
        prepare(index, models, lambda *report: reports.append(report))
    assert retrieve(index, question, models=models).hits[0].source == "Weather"
    index.add("New", "New", sentences("A ladder stands outside."))
    index.flush()
    prepare(index, models, lambda *report: reports.append(report))
    assert reports == [(len(notes), len(notes)), (1, 1)]


@pytest.mark.models
@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("How heavy is the sensor?", ["200 g"]),
        ("What is the main mirror?", ["600 mm"]),
        ("weighs", ["200 g", "950 g"]),
        ("Which is heavier, the sensor or the camera?", ["200 g", "950 g"]),
        ("Where was the designer of the camera born?", ["Haddad designed", "Tunis"]),
        ("How heavy is the sensor? \ud800", ["200 g"]),
        ("How much does a blue whale weigh?", None),
        ("What is the capital of France?", None),
    ],
)
def test_answers_with_the_models(indexed, notes, models, question, parts):
    index = indexed(notes)
    prepare(index, models, lambda *_: None)
    found = retrieve(index, question, models=models)
    assert found.answerable == bool(parts)
    assert all(any(hit.needed and part in hit.text for hit in found.hits) for part in parts or ())


@pytest.mark.models
def test_a_question_in_other_words_finds_its_sentence(indexed, notes, models):
    found = retrieve(indexed(notes), "What do students pay for a school trip?", models=models)
    assert "4 euros" in found.hits[0].text


@pytest.mark.models
def test_a_folder_that_holds_no_model_warns_once(tmp_path, caplog):
    models = LocalModels(replace(SETTINGS, entailment=str(tmp_path)), None)
    assert models.entail([("a", "b")]) is models.entail([("c", "d")]) is None
    assert [record.name for record in caplog.records] == ["kbc"]


def test_a_resident_process_serves_later_commands_and_ends_when_idle(tmp_path, monkeypatch):
    # It stands in for the library, and gives each text the id of the process that loaded it.
    (tmp_path / "sentence_transformers.py").write_text(
        "import os\n"
        "class Rows(list):\n    tolist = list.copy\n"
        "class SentenceTransformer:\n"
        "    def __init__(self, name, **_):\n        assert name == 'good', 'no such model'\n"
        "    def encode(self, texts, **_):\n        return Rows([os.getpid()] for _ in texts)\n",
        encoding="utf-8",
    )
    (tmp_path / "transformers/utils").mkdir(parents=True)
    for name in ("__init__.py", "utils/__init__.py", "utils/logging.py"):
        (tmp_path / "transformers" / name).write_text("def disable_progress_bar(): pass", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    cache = tmp_path / "cache"

    first, second = (resident_runner(cache, 3, "embedding", "good")([("text",)]) for _ in range(2))
    assert first == second != [[os.getpid()]]
    with pytest.raises(RuntimeError, match="no such model"):
        resident_runner(cache, 3, "embedding", "bad")([("text",)])
    deadline = time.monotonic() + 60
    while any(cache.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(cache.iterdir())


@pytest.mark.models
def test_other_languages_go_to_the_multilingual_models(indexed, models):
    index = indexed({"A": "Nebel sperrt die Straße oft.\nDer Kessel wird monatlich entkalkt.", "B": "茶树在春天发芽。"})
    prepare(index, models, lambda *_: None)
    assert "Nebel" in retrieve(index, "Ist der Weg bei schlechter Sicht zu?", models=models).hits[0].text
    assert retrieve(index, "When does tea sprout?", models=models).hits[0].source == "B"
