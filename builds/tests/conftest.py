import pytest

from iroracle_builds.reading.library import Library


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LLVM_DISABLE_SYMBOLIZATION", "1")


@pytest.fixture(scope="module")
def _shared_library():
    library = Library()
    yield library
    library.close()


@pytest.fixture
def one_worker(_shared_library, monkeypatch):
    """Starting the embedded LLVM costs more than all the rest of a small explanation."""
    worker = _shared_library._started()
    monkeypatch.setattr(Library, "_started", lambda _: worker)
