import pytest


@pytest.fixture
def without_report(monkeypatch):
    """Most of a small run's time would go on its figures, which have tests of their own."""
    monkeypatch.setattr("ngramlab.report.folder.write_report", lambda run, folder: None)
