"""Event files, read back with TensorBoard's own reader, which checks their checksums."""

import json
import re
from pathlib import Path

import pytest
from files import write_chain
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

RESNET = ["samples/resnet-symbol.json", "--shape", "data=1,3,32,32"]
SPLIT = ["samples/split-symbol.json", "--shape", "data=N,8,4"]
FORMAT = ["--format", "tensorboard"]


@pytest.fixture
def logged(mxviz):
    """The nodes by path, having checked that the paths are valid and tell nodes and scopes apart."""

    def run(*words, status=0):
        mxviz("plot", *words, *FORMAT, "-o", "logs/run", status=status)
        graph = EventAccumulator("logs/run").Reload().Graph()
        nodes = {node.name: node for node in graph.node}
        assert len(nodes) == len(graph.node)
        for path, node in nodes.items():
            assert re.fullmatch(r"[A-Za-z0-9.][\w.-]*(/[\w.-]+)*", path, re.ASCII)
            assert not nodes.keys() & map(str, Path(path).parents)
            assert all(name.partition(":")[0] in nodes for name in node.input)
        return nodes

    return run


def name_of(node):
    return node.attr["_name"].s.decode()


def paths_of(nodes):
    return {name_of(node): path for path, node in nodes.items()}


def shapes_of(node):
    shapes = node.attr["_output_shapes"].list.shape
    return [None if shape.unknown_rank else [dim.size for dim in shape.dim] for shape in shapes]


@pytest.mark.parametrize("sample", ["alexnet", "lstm", "resnet", "split", "unet"])
def test_the_graph_is_the_files(logged, sample):
    path = Path(f"samples/{sample}-symbol.json")
    nodes = logged(path)
    paths, stated = paths_of(nodes), json.loads(path.read_text())["nodes"]
    assert len(nodes) == len(stated)
    for entry in stated:
        node = nodes[paths[entry["name"]]]
        inputs = [
            paths[stated[source]["name"]] + (f":{index}" if index else "") for source, index, *_ in entry["inputs"]
        ]
        assert (node.op, list(node.input)) == (entry["op"], inputs)
        if node.op != "null":
            attributes = {key: value.s.decode() for key, value in node.attr.items() if not re.match("_[a-z]", key)}
            assert attributes == entry.get("attrs", {})


def test_blocks_are_scopes_and_hold_their_weights(logged):
    paths = paths_of(logged(*RESNET))
    assert paths["data"] == "data"
    assert re.fullmatch(r"(.*/)?stage3/(.*/)?unit3/(.*/)?conv2", paths["stage3_unit3_conv2"])
    assert Path(paths["stage3_unit3_conv2_weight"]).parent == Path(paths["stage3_unit3_conv2"]).parent


def test_a_shared_weight_lies_around_all_its_readers(logged):
    nodes = logged("samples/lstm-symbol.json")
    weight = paths_of(nodes)["lstm_h2h_weight"]
    readers = [path for path, node in nodes.items() if weight in node.input]
    assert len(readers) > 1
    assert all(Path(weight).parent in Path(reader).parents for reader in readers)


def test_every_output_has_its_name_dtype_and_shape(logged):
    split = logged(*SPLIT)["split"]
    assert shapes_of(split) == [[-1, 8, 1]] * 4
    assert split.attr["_output_names"].list.s == [b"split_output%d" % index for index in range(4)]
    assert split.attr["_output_dtypes"].list.s == [b"float32"] * 4
    assert shapes_of(logged(SPLIT[0])["data"]) == [None]


def test_any_names_become_valid_paths(logged):
    names = ["a", "a/b", "a:1", "^a", "a", "a_2", "_a", "__root__", "卷积", "", "a b\n", "x" * 300]
    names += ["x" * 100_000, '"</script>\\N', "\x00\u202e"]
    assert sorted(map(name_of, logged(write_chain("odd.json", names)).values())) == sorted(names)


def test_a_model_without_operators(logged):
    assert list(logged(write_chain("bare.json", ["data"]))) == ["data"]


def test_an_onnx_file(mxviz, logged):
    mxviz("export", *RESNET, "-o", "resnet.onnx")
    assert "Conv" in {node.op for node in logged("resnet.onnx").values()}


def test_a_faulty_model_is_written_too(logged):
    assert "data" in logged("samples/split-symbol.json", "--shape", "data=1,7,7", status=1)


def test_a_second_run_leaves_the_same_one_file(mxviz):
    for _ in range(2):
        mxviz("plot", *SPLIT, *FORMAT)
    [file] = Path("split.tensorboard").iterdir()
    assert file.read_bytes() == mxviz("plot", *SPLIT, *FORMAT, "-o", "-", encoding=None).stdout


def test_a_refusal_leaves_nothing(mxviz):
    assert "--no-fold" in mxviz("plot", *SPLIT, *FORMAT, "--no-fold", "-o", "logs", status=2).stderr
    mxviz("plot", "missing.json", *FORMAT, "-o", "logs", status=2)
    assert not Path("logs").exists()
    Path("logs").write_text("mine")
    assert "cannot make the folder 'logs'" in mxviz("plot", *SPLIT, *FORMAT, "-o", "logs", status=2).stderr
    assert Path("logs").read_text() == "mine"
