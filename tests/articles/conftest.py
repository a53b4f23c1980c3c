import pytest
from article_bases import SUBJECTS
from scripted_author import Author
from scripted_model import ScriptedModel


@pytest.fixture
def author():
    with Author(SUBJECTS).knowing_the_plants() as author:
        yield author


@pytest.fixture
def model(author, monkeypatch):
    with ScriptedModel(author) as model:
        yield model.use(monkeypatch)
