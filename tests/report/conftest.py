import pytest
from report_studies import Published, attacked, exam_study, keyless_study, publish, ward_study


@pytest.fixture(scope="session")
def exam(tmp_path_factory):
    return publish(exam_study(), tmp_path_factory.mktemp("exam"))


@pytest.fixture(scope="session")
def ward(tmp_path_factory):
    return publish(ward_study(), tmp_path_factory.mktemp("ward"))


@pytest.fixture(scope="session")
def keyless(tmp_path_factory):
    return publish(keyless_study(), tmp_path_factory.mktemp("keyless"))


@pytest.fixture(scope="session")
def medfuzz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("medfuzz") / "results" / "default"
    return Published(folder, *attacked(folder, survey_questions=8, replicates=2))


@pytest.fixture(params=["exam", "ward", "keyless", "medfuzz"])
def published(request):
    return request.getfixturevalue(request.param)
