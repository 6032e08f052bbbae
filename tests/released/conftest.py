import lzma
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def released(tmp_path):
    """A copy of the files of release 0.1.0, unpacked."""
    folder = shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "released")
    for packed in folder.glob("*.xz"):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
    return folder
