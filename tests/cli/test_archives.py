"""Models in archives."""

import gzip
import io
import json
import random
import tarfile
import zipfile
from pathlib import Path

import pytest

SIGNATURE = json.dumps({"inputs": [{"data_name": "data", "data_shape": [0, 3, 32, 32]}], "input_type": "image/jpeg"})


@pytest.fixture
def members(scratch):
    files = {f"模型/{path.name}": path.read_bytes() for path in Path("samples").glob("resnet-*")}
    return files | {"模型/signature.json": SIGNATURE.encode(), "__MACOSX/模型/._resnet-symbol.json": b"\0\5"}


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tar_of(members, compression=""):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


PACKERS = {
    "zip": zip_of,
    "stored": lambda members: zip_of(members, zipfile.ZIP_STORED),
    "tar": tar_of,
    "gz": lambda members: tar_of(members, "gz"),
    "bz2": lambda members: tar_of(members, "bz2"),
    "xz": lambda members: tar_of(members, "xz"),
    "zip-in-tar": lambda members: tar_of({"model_algo-1": zip_of(members)}, "gz"),
}


@pytest.mark.parametrize("kind", PACKERS)
def test_an_archive_gives_what_its_files_give(mxviz, members, kind):
    Path("packed").write_bytes(PACKERS[kind](members))
    before = sorted(Path().rglob("*"))
    codes = [finding["code"] for finding in json.loads(mxviz("check", "packed", "--json").stdout)["findings"]]
    assert codes == ["found-weights", "found-shapes", "training-head"]
    assert mxviz("summary", "packed").stdout == mxviz("summary", "samples/resnet", "--shape", "1,3,32,32").stdout
    assert sorted(Path().rglob("*")) == before


def test_the_highest_epoch_is_taken_wherever_it_stands(mxviz, members):
    members["模型/resnet-0012.params"] = members["模型/resnet-0000.params"]
    members["模型/resnet-0000.params"] = b"not the ones"
    Path("packed").write_bytes(tar_of(members, "gz"))
    assert "resnet-0012.params" in mxviz("check", "packed").stderr
    assert "is not a weights file" in mxviz("check", "packed", "--epoch", "0", status=2).stderr


@pytest.mark.parametrize("kind", ["zip", "tar", "gz"])
def test_a_truncated_archive_is_refused(mxviz, members, kind):
    packed = PACKERS[kind](members)
    Path("packed").write_bytes(packed[: len(packed) // 2])
    assert mxviz("check", "packed", status=2).stderr.startswith("error[bad-archive]")


def test_a_damaged_member_is_refused(mxviz, members):
    packed = zip_of(members, zipfile.ZIP_STORED)
    Path("packed").write_bytes(packed.replace(b'"relu"', b'"tanh"', 1))
    assert "CRC" in mxviz("check", "packed", status=2).stderr


def test_a_size_that_is_only_claimed_is_not_allocated(mxviz, within_one_gibibyte):
    with zipfile.ZipFile("claims.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("weight.npy", random.Random(0).randbytes(12 * 10**6))
    honest = Path("claims.npz").read_bytes()
    Path("claims.npz").write_bytes(honest.replace((12 * 10**6).to_bytes(4, "little"), (2**30).to_bytes(4, "little")))
    assert "error[bad-archive]" in mxviz("summary", "claims.npz", status=2, **within_one_gibibyte).stderr


def test_a_packed_file_alone_is_read(mxviz):
    Path("net-symbol.json.gz").write_bytes(gzip.compress(Path("samples/split-symbol.json").read_bytes()))
    assert mxviz("outputs", "net-symbol.json.gz").stdout == mxviz("outputs", "samples/split-symbol.json").stdout


def test_a_pytorch_archive_is_named(mxviz):
    Path("net.pt").write_bytes(zip_of({"net/data.pkl": b"", "net/version": b"3"}))
    assert "PyTorch" in mxviz("check", "net.pt", status=2).stderr
