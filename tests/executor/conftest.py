import os
from contextlib import ExitStack

import pytest

from nl2code_executor.readers import delimited

from . import shop
from .helpers import close_files

SERVERS = ("postgres", "mysql", "spark")


@pytest.fixture(autouse=True, scope="package")
def own_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("NL2CODE_CACHE_DIR", "NL2CODE_CONFIG_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp("user")))
        yield


@pytest.fixture
def as_large(monkeypatch, tmp_path):
    """Every file takes the path of a large one, with a cache of its own."""
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    monkeypatch.setenv("NL2CODE_CACHE_DIR", str(tmp_path / "cache"))
    # A file that an earlier test left open would convert its other columns into this cache.
    close_files()
    yield tmp_path / "cache" / "tables"
    close_files()


@pytest.fixture(scope="session")
def sales_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "sales.csv"
    shop.frame().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def make_database(require, tmp_path_factory):
    with ExitStack() as stack:

        def make(engine, tables):
            variable = f"NL2CODE_TEST_{engine.upper()}"
            require(
                engine not in SERVERS or os.environ.get(variable), f"{variable}: see .ci/services"
            )
            return stack.enter_context(shop.database(engine, tables, tmp_path_factory.mktemp("db")))

        yield make


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write_file
