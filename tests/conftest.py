import numpy as np
import pytest


@pytest.fixture
def quiet_arithmetic():
    """Below the public interface, a value that does not exist is a division by zero."""
    with np.errstate(all="ignore"):
        yield
