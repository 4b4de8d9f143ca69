import pytest

from glyphlab.training import workers


@pytest.fixture
def data(digits):
    return digits[0][:400], digits[1][:400]


@pytest.fixture
def jobs_run(monkeypatch):
    """The jobs that this process runs, as a list that grows."""
    jobs, run_job = [], workers.run_job
    monkeypatch.setattr(
        workers, "run_job", lambda job, problem: jobs.append(job) or run_job(job, problem)
    )
    return jobs
