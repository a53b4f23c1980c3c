import pytest

from kbc.errors import SourceError
from kbc.readers import read_document


@pytest.fixture
def read():
    return lambda name, content: read_document(name, content.encode() if isinstance(content, str) else content)


@pytest.fixture
def texts(read):
    return lambda name, content: [sentence.text for sentence in read(name, content).sentences]


@pytest.fixture
def refusal(read):
    def message(name, content):
        with pytest.raises(SourceError) as caught:
            read(name, content)
        assert name in caught.value.message
        assert caught.value.fix
        return caught.value.message

    return message
