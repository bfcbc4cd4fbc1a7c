import io
import zipfile
from dataclasses import replace

import pytest

import gatviz
from gatviz.catalogue.datasets import DATASETS
from gatviz.cli.main import main
from gatviz.core.paths import raw_data_dir
from gatviz.data.benchmarks.raw_files import is_ready
from tests.mirror import made_up_esol, mirror


@pytest.fixture
def bare(monkeypatch, tmp_path):
    """No data, and an empty home. Returns a function that serves content as the mirror."""
    monkeypatch.setenv("GATVIZ_HOME", str(tmp_path))

    def use(server):
        monkeypatch.delenv("GATVIZ_DATA", raising=False)
        monkeypatch.setenv("GATVIZ_MIRROR", server.url)

    return use


def files_under(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_download_reports_progress_and_happens_once(bare):
    with mirror(lambda _: made_up_esol()) as server:
        bare(server)
        assert not is_ready(DATASETS["esol"])
        shares = []
        assert len(gatviz.load_dataset("esol", lambda _, share: shares.append(share))) == 1128
        assert (shares[0], shares[-1]) == (0, 1)
        assert gatviz.load_dataset("esol").labels[1] == 6
        assert server.requests == ["/MoleculeNet/esol/raw/delaney-processed.csv"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cut", "cut off"), ("cut, no length", "cut off"), ("missing", "404"), ("portal", "damaged")],
)
def test_a_failed_download_leaves_nothing_and_can_be_retried(bare, tmp_path, fault, cause):
    with mirror(lambda _: made_up_esol()) as server:
        bare(server)
        server.fault = fault
        with pytest.raises(gatviz.GatvizError, match=f"{cause}.*try again.*GATVIZ_DATA"):
            gatviz.load_dataset("esol")
        assert files_under(tmp_path) == []
        server.fault = ""
        assert len(gatviz.load_dataset("esol")) == 1128


def test_a_pickle_with_the_wrong_checksum_is_never_opened(bare, tmp_path):
    marker = tmp_path / "opened"
    with mirror(lambda _: f"cos\nmkdir\n(V{marker}\ntR.".encode()) as server:
        bare(server)
        with pytest.raises(gatviz.GatvizError, match="checksum"):
            gatviz.load_dataset("cora")
    assert not marker.exists()


def test_fetch_gets_every_benchmark_that_it_can(bare, dataset, capsys):
    dataset("cora")
    root = raw_data_dir()

    def content(path):
        return (root / path[1:]).read_bytes() if (root / path[1:]).exists() else None

    with mirror(content) as server:
        bare(server)
        assert main(["fetch"]) == 1
    assert [name for name, row in DATASETS.items() if not is_ready(row)] == ["ppi"]
    assert "Not downloaded: PPI." in capsys.readouterr().err
    assert gatviz.load_dataset("cora").graph.num_nodes == 2708


def test_ppi_is_unpacked_from_its_archive(bare, toy_ppi, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for path in (toy_ppi / "PPI" / "raw").iterdir():
            packed.write(path, path.name)
    row = DATASETS["ppi"]
    monkeypatch.setitem(DATASETS, "ppi", replace(row, source=replace(row.source, examples=14_755)))
    with mirror(lambda _: archive.getvalue()) as server:
        bare(server)
        assert len(gatviz.load_dataset("ppi")) == 5


@pytest.mark.parametrize("content", [b"not an archive", b"PK\x05\x06" + bytes(18)])
def test_a_broken_or_empty_archive_leaves_nothing(bare, tmp_path, content):
    with mirror(lambda _: content) as server:
        bare(server)
        with pytest.raises(gatviz.GatvizError, match="zip arrived damaged"):
            gatviz.load_dataset("ppi")
    assert files_under(tmp_path) == []


def test_a_download_is_as_readable_as_any_new_file(bare, tmp_path):
    with mirror(lambda _: made_up_esol()) as server:
        bare(server)
        gatviz.load_dataset("esol")
    (tmp_path / "new").touch()
    assert next(tmp_path.rglob("*.csv")).stat().st_mode == (tmp_path / "new").stat().st_mode


def test_no_network_says_what_to_do(monkeypatch, capsys):
    monkeypatch.delenv("GATVIZ_DATA", raising=False)
    assert main(["fetch", "cora"]) == 1
    assert "could not be reached" in capsys.readouterr().err


def test_the_users_folder_is_used_and_never_written_to(monkeypatch, tmp_path):
    file = tmp_path / "MoleculeNet/esol/raw/delaney-processed.csv"
    file.parent.mkdir(parents=True)
    file.write_bytes(made_up_esol())
    monkeypatch.setenv("GATVIZ_DATA", str(tmp_path))
    assert len(gatviz.load_dataset("esol")) == 1128
    assert files_under(tmp_path) == [file]
