import pytest

from tests.support.served import Served


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("server"), "--no-browser", "--timeout", "8") as served:
        yield served
    # Its two lines of greeting: no fault, no essay, no student and no secret.
    assert len(served.log().splitlines()) == 2, served.log()
    assert not list(served.temporary.iterdir())
