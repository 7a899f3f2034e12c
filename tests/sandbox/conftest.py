from contextlib import closing

import pytest

from grader.sandbox import open_sandbox


@pytest.fixture(scope="session")
def sandbox():
    with closing(open_sandbox()) as sandbox:
        yield sandbox
