import pytest

from support.document_formats import read_documents


@pytest.fixture
def read(tmp_path):
    """Read a file's content with a reader, and give each document as one string."""

    def read(reader, content, **settings):
        path = tmp_path / "corpus"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [" ".join(tokens) for tokens in read_documents(reader, path, **settings)]

    return read
