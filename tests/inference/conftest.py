import pytest

from inference.model import Model
from resources import STARTER_MODELS


@pytest.fixture(scope="session")
def model():
    return Model(STARTER_MODELS["improved"])
