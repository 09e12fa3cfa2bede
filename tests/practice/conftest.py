from tests.insights.conftest import clock, lab  # noqa: F401
