import pytest

from data.files.samples import write


@pytest.fixture
def csv(tmp_path):
    return lambda content, name="data.csv": write(tmp_path / name, content)
