"""Files that ask for more than mxviz will do. test_limits.py checks each answer, and bench/limits.py times it.

Each case writes its files into the current folder and returns the command's words.
"""

import bz2
import gzip
import json
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from files import LIST_HEADER, row_sparse_record, write_params
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node

MIB = 2**20
CASES = {}


class Case(NamedTuple):
    write: object
    status: int
    says: str
    is_slow: bool  # mxviz itself, not a library, works on it for a quarter of a second or more


def case(says, status=2, is_slow=False):
    def register(write):
        CASES[write.__name__.replace("_", " ")] = Case(write, status, says, is_slow)
        return write

    return register


def node(op, *sources, name="n", **attributes):
    """As JSON text, so that a node can be repeated cheaply."""
    attrs = {key: str(value) for key, value in attributes.items()}
    return json.dumps({"op": op, "name": name, "attrs": attrs, "inputs": [[source, 0] for source in sources]})


def symbol(*nodes, heads=None):
    """The input `x` is node 0, and the last node is the head."""
    heads = json.dumps([[head, 0] for head in heads or [len(nodes)]])
    Path("net.json").write_text(f'{{"nodes": [{",".join([node("null", name="x"), *nodes])}], "heads": {heads}}}')
    return "net.json"


def onnx_file(*nodes, shape=(1,), constants=(), functions=()):
    x, y = helper.make_tensor_value_info("x", TensorProto.FLOAT, shape), helper.make_empty_tensor_value_info("y")
    graph = helper.make_graph(nodes, "net", [x], [y], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], functions=functions)
    Path("net.onnx").write_bytes(model.SerializeToString())
    return "net.onnx"


def sparse_file(name, start, size):
    with Path(name).open("wb") as file:
        file.write(start)
        file.truncate(size)
    return name


def tar_of_zeros(members, compress=gzip.compress):
    """Streams may be joined end to end, so a mebibyte is compressed only once."""
    zeros, packed = compress(bytes(MIB)), b""
    for name, mebibytes in members:
        entry = tarfile.TarInfo(name)
        entry.size = mebibytes * MIB
        packed += compress(entry.tobuf()) + zeros * mebibytes
    Path("packed").write_bytes(packed)
    return "packed"


@case("bytes of symbol JSON")
def large_symbol():
    return "check", sparse_file("net.json", b'{"nodes": [', 65 * MIB)


@case("nodes are more", is_slow=True)
def many_nodes():
    return "check", symbol(*[node("relu", 0)] * 500_000)


@case("tensors are more")
def many_tensors():
    return "check", symbol(*[node("split", index, num_outputs=100_000) for index in range(21)])


@case("outputs of node")
def two_billion_outputs():
    return "check", symbol(node("split", 0, num_outputs=2_000_000_000))


@case("inputs of one node")
def many_inputs():
    return "check", symbol(node("add_n", *[0] * 100_001, num_args=100_001))


@case("inputs of nodes")
def many_inputs_that_are_only_claimed():
    return "check", symbol(*[node("add_n", index, num_args=100_000) for index in range(5000)])


@case("attributes of one node")
def many_attributes():
    return "check", symbol(node("relu", 0).replace("{}", "{" + '"a":"",' * 9_000_000 + '"a":""}'))


@case("attributes are more")
def many_attributes_in_all():
    crowded = node("relu", 0, **{f"{index}": "" for index in range(1000)})
    return "check", symbol(*[crowded] * 5000, heads=range(5001))


@case("bytes of names")
def a_long_name_for_many_outputs():
    return "check", symbol(node("split", 0, name="n" * MIB, num_outputs=100_000))


@case("bytes of names")
def a_long_name_for_many_readers():
    readers = [node("elemwise_add", 0, 1)] * 20_000
    long = node("null", name="n" * MIB, __shape__="(2,)")
    return "check", symbol(long, *readers, heads=range(2, 20_002)), "--shape", "x=3"


@case("bytes of names")
def a_long_name_for_many_outputs_in_onnx():
    return "check", onnx_file(make_node("Split", ["x"], [""] * 30_000 + ["y"], name="n" * MIB))


@case("steps of inference")
def a_wide_node_woken_by_each_input():
    variables = [node("null", name=f"v{index}") for index in range(5000)]
    return "check", symbol(*variables, node("amp_multicast", *range(1, 5001), num_outputs=5000))


@case("?×3", status=0)
def a_wide_node_of_open_sizes():
    variables = [node("null", name=f"v{index}", __shape__="(0, 3)") for index in range(5000)]
    return "outputs", symbol(*variables, node("Concat", *range(1, 5001), num_args=5000, dim=0)), "n_output"


@case("levels of nesting")
def twenty_thousand_nested_subgraphs():
    Path("net.json").write_text('{"nodes": [{"subgraphs": [' * 20_000 + "]}]}" * 20_000)
    return "check", "net.json"


@case("dimensions are more")
def many_axes_in_a_flag():
    return "check", symbol(node("relu", 0)), "--shape", ",".join("1" * 33)


@case("33 axes", status=1)
def many_axes_from_a_rule():
    return "check", symbol(*[node("expand_dims", index, axis=0) for index in range(1000)]), "--shape", "1"


@case("does not fit in 64 bits", status=1)
def overflowing_sizes():
    return "check", symbol(*[node("tile", index, reps="(2000000000,)") for index in range(3)]), "--shape", "2"


@case("stride", status=1)
def a_stride_of_zero():
    return "check", symbol(node("Pooling", 0, kernel="(2, 2)", stride="(0, 0)")), "--shape", "1,1,4,4"


@case("wrote net.onnx", status=0)
def a_huge_constant():
    return "export", symbol(node("_ones", shape="(100000, 100000)"), node("exp", 1))


@case("wrote net.onnx", status=0)
def many_large_constants():
    constants = [node("_arange", start=index, stop=index + 8_000_000) for index in range(200)]
    return "export", symbol(*constants, node("add_n", *range(1, 201), num_args=200))


@case("nothing is wrong", status=0)
def many_large_constants_in_onnx():
    filled = [make_node("ConstantOfShape", ["size"], [f"c{index}"]) for index in range(200)]
    sines = [make_node("Sin", [f"c{index}"], [f"s{index}"]) for index in range(200)]
    total = make_node("Sum", [f"s{index}" for index in range(200)], ["y"])
    return "check", onnx_file(
        *filled, *sines, total, constants=[numpy_helper.from_array(np.array([8_000_000]), "size")]
    )


@case("nothing is wrong", status=0)
def one_constant_read_many_times():
    filled = make_node("ConstantOfShape", ["size"], ["c"])
    size = numpy_helper.from_array(np.array([60_000]), "size")
    return "check", onnx_file(filled, make_node("Concat", ["c"] * 50_000, ["y"], axis=0), constants=[size])


@case("nothing is wrong", status=0)
def many_small_constants_added_to_a_large_one():
    constants = [numpy_helper.from_array(np.array([size]), f"size{size}") for size in (1, 8_000_000)]
    filled = [make_node("ConstantOfShape", [size.name], [f"c{index}"]) for index, size in enumerate(constants)]
    return "check", onnx_file(*filled, make_node("Sum", ["c1"] + ["c0"] * 5000, ["y"]), constants=constants)


@case("nothing is wrong", status=0, is_slow=True)
def many_wide_windows_on_a_small_constant():
    filled = make_node("ConstantOfShape", ["size"], ["c"])
    pools = [make_node("MaxPool", ["c"], [f"p{index}"], kernel_shape=[30, 30]) for index in range(5000)]
    total = make_node("Sum", [pool.output[0] for pool in pools], ["y"])
    size = numpy_helper.from_array(np.array([1, 1, 64, 64]), "size")
    return "check", onnx_file(filled, *pools, total, constants=[size])


@case("wrote net.onnx", status=0)
def a_constant_that_keeps_growing():
    steps = [node("Concat", index, 1, num_args=2, dim=0) for index in range(1, 1000)]
    return "export", symbol(node("_ones", shape="(60000,)"), *steps)


@case("wrote net.onnx", status=0)
def a_large_identity_matrix():
    return "export", symbol(node("_eye", N=8000, M=8000))


@case("bytes of tables", is_slow=True)
def many_large_tables():
    tables = [node("_linspace", start=index, stop=0, num=8_000_000) for index in range(200)]
    return "export", symbol(*tables, heads=range(1, 201))


@case("ONNX operators for this model", is_slow=True)
def many_deep_recurrent_layers():
    layers = [node("RNN", index + 2, 1, 2, mode="rnn_tanh", state_size=1, num_layers=200) for index in range(1, 200)]
    start = [node("null", name="weights"), node("null", name="state"), node("relu", 0)]
    return "export", symbol(*start, *layers), "--shape", "x=1,1,1"


@case("bytes in an ONNX file")
def large_onnx_file():
    return "check", sparse_file("net.onnx", b"\x08\x08\x12", 2**31)


@case("memory for an ONNX file's structure")
def empty_messages_in_onnx():
    attributes = b"\x2a\x00" * (8 * MIB)
    one_node = b"\x0a\x80\x80\x80\x08" + attributes
    Path("net.onnx").write_bytes(b"\x08\x08\x3a\x85\x80\x80\x08" + one_node)
    return "check", "net.onnx"


@case("axes in one tensor")
def many_axes_in_onnx():
    return "check", onnx_file(make_node("Relu", ["x"], ["y"]), shape=[1] * 33)


@case("nested subgraphs")
def nested_subgraphs_in_onnx():
    nested = make_node("Relu", ["x"], ["y"])
    for _ in range(20):
        body = helper.make_graph([nested], "body", [], [helper.make_empty_tensor_value_info("y")])
        nested = make_node("Hold", [], ["y"], domain="my", body=body)
    return "check", onnx_file(nested)


def calling(*bodies):
    """An ONNX file that calls F0, where FN has the nth of `bodies`."""
    functions = [helper.make_function("my", f"F{n}", ["a"], ["b"], body, []) for n, body in enumerate(bodies)]
    return onnx_file(make_node("F0", ["x"], ["y"], domain="my"), functions=functions)


def calls_of(level, count):
    return [make_node(f"F{level}", ["a"], ["b"], domain="my")] * count


@case("nodes, once its functions are written out")
def functions_that_multiply():
    return "check", calling(*[calls_of(level + 1, 10) for level in range(12)])


@case("bytes, once its functions are written out")
def functions_that_multiply_a_large_node():
    bulky = [make_node("Bulk", ["a"], ["b"], domain="my", numbers=range(10_000))]
    return "check", calling(*[calls_of(level + 1, 10) for level in range(5)], bulky)


@case("unproven", status=3)
def a_difference_deep_in_subgraphs():
    def branches(op):
        nested = make_node(op, ["x"], ["y0"])
        for depth in range(15):
            then = helper.make_graph([nested], "then", [], [helper.make_empty_tensor_value_info(f"y{depth}")])
            leaf = make_node("Neg", ["x"], [f"z{depth}"])
            otherwise = helper.make_graph([leaf], "else", [], [helper.make_empty_tensor_value_info(f"z{depth}")])
            nested = make_node("If", ["c"], [f"y{depth + 1}"], then_branch=then, else_branch=otherwise)
        return onnx_file(make_node("IsNaN", ["x"], ["c"]), nested, make_node("Abs", ["y15"], ["y"]))

    return "diff", Path(branches("Sin")).rename("first.onnx"), branches("Cos")


@case("operators that look alike")
def many_readers_whose_numbers_have_one_sum():
    def readers(offset):
        alphas = [index + offset for index in range(1100)]
        nodes = [make_node("Selu", ["x"], [f"y{alpha}"], alpha=alpha, gamma=2000 - alpha) for alpha in alphas]
        return onnx_file(*nodes, make_node("Concat", [node.output[0] for node in nodes], ["y"], axis=0))

    return "diff", Path(readers(1.0)).rename("first.onnx"), readers(1.5)


@case("nested functions")
def a_function_that_calls_itself():
    return "check", calling(calls_of(0, 1))


@case("arrays are more")
def many_arrays():
    return "summary", sparse_file("net.params", LIST_HEADER + struct.pack("<Q", 500_001), 4 * MIB)


@case("sparse array made dense")
def a_huge_sparse_array():
    write_params("net.params", {"arg:w": row_sparse_record((2**30, 1), np.ones((1, 1), "float32"), [0])})
    return "export", symbol(node("null", name="w"), node("dot", 1, 0)), "--params", "net.params", "--shape", "x=1,1"


@case("bytes from a pipe")
def an_endless_stream():
    return "check", "/dev/zero"


@case("unpacks to")
def a_large_file_in_an_archive():
    return "check", tar_of_zeros([("net-0000.params", 3000)])


@case("unpacks to")
def large_files_in_an_archive():
    return "check", tar_of_zeros([("net-0000.params", 2000), ("more", 2000)])


@case("unpacks to")
def many_middling_files_in_an_archive():
    return "check", tar_of_zeros([(f"{index}", 10) for index in range(300)])


@case("unpacks to")
def many_middling_files_in_bzip2():
    return "check", tar_of_zeros([(f"{index}", 10) for index in range(300)], bz2.compress)


@case("a name in an archive")
def long_names_in_an_archive():
    Path("packed").write_bytes(gzip.compress(tarfile.TarInfo("n" * 900_000).tobuf()) * 5000)
    return "check", "packed"


@case("files in an archive")
def many_files_in_an_archive():
    Path("packed").write_bytes(gzip.compress(tarfile.TarInfo("n").tobuf() * 1000) * 101)
    return "check", "packed"


@case("unpacks to")
def large_files_in_a_zip():
    deflate = zlib.compressobj(wbits=-15)
    zeros = deflate.compress(bytes(MIB)) + deflate.flush(zlib.Z_FULL_FLUSH)
    data = zeros * 2000 + deflate.flush()
    with zipfile.ZipFile("packed", "w") as archive:
        for name in ("net-0000.params", "more"):
            archive.writestr(name, data)
            entry = archive.filelist[-1]
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, 2000 * MIB
            archive.fp.seek(entry.header_offset)
            archive.fp.write(entry.FileHeader())
            archive.fp.seek(0, 2)
    return "check", "packed"


@case("unpacks to")
def a_large_packed_symbol():
    Path("net-symbol.json.gz").write_bytes(gzip.compress(b" " * MIB) * 200)
    return "check", "net-symbol.json.gz"


@case("unpacks to")
def an_endless_packed_file():
    Path("net.bz2").write_bytes(bz2.compress(b" " * MIB) * 100_000)
    return "check", "net.bz2"
