"""A command that reads every weight does not keep the weights in memory."""

import struct
import subprocess
from pathlib import Path

import pytest
from files import LIST_HEADER, shape_bytes, symbol

MIB = 2**20
WEIGHT_BYTES = 160 * MIB
FLOAT64 = 1


def write_model_of_zeros(array_count):
    """The zeros are holes in the file, so they take no room on the disk."""
    array_bytes = WEIGHT_BYTES // array_count
    names = [f"w{index}" for index in range(array_count)]
    header = struct.pack("<Ii", 0xF993FAC9, 0) + shape_bytes([array_bytes // 8]) + struct.pack("<iii", 1, 0, FLOAT64)
    with Path("net-0000.params").open("wb") as file:
        file.write(LIST_HEADER + struct.pack("<Q", array_count))
        for _ in names:
            file.write(header)
            file.seek(array_bytes, 1)
        file.write(struct.pack("<Q", array_count))
        file.writelines(struct.pack("<Q", len(name)) + name.encode() for name in names)
    symbol(*names, "data", ("Concat", "all", range(array_count + 1), {"num_args": array_count + 1, "dim": 0}))


def peak_bytes(binary, *words):
    """A child's peak includes that of the process that starts it, so GNU time starts it, not Python."""
    command = ["time", "--format=%M", "--output=peak", binary, *words]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return int(Path("peak").read_text()) * 1024


NET = ["net-symbol.json", "--shape", "data=1"]
COMMANDS = {
    "check": ["check", *NET],
    "page": ["plot", *NET, "-o", "net.html"],
    "export": ["export", *NET, "-o", "-"],
    "arrays": ["summary", "net-0000.params"],
}


@pytest.mark.parametrize("array_count", [1, 1024])
@pytest.mark.parametrize("words", COMMANDS.values(), ids=COMMANDS)
def test_memory_stays_far_below_the_weights(binary, scratch, words, array_count):
    write_model_of_zeros(array_count)
    assert peak_bytes(binary, *words) < WEIGHT_BYTES / 2


def test_a_large_array_is_compared_in_pieces(binary, scratch):
    write_model_of_zeros(array_count=1)
    assert peak_bytes(binary, "diff", "net-symbol.json", *NET) < WEIGHT_BYTES / 2
