import pytest

from glyphlab import cores


@pytest.fixture(autouse=True)
def one_thread():
    """Tiny networks gain nothing from threads, which wait long for each other on a busy machine."""
    with cores.limit(1):
        yield


@pytest.fixture(scope="session")
def few(digits):
    """`digits` with 600 images to train on and 300 to test."""
    x, y, x_test, y_test = digits
    return x[:600], y[:600], x_test[:300], y_test[:300]
