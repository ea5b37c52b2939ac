#include <gtest/gtest.h>

#include "analysis/onnx_export/compose.h"
#include "analysis/onnx_export/downgrade.h"
#include "analysis/onnx_import/read.h"
#include "base/graph/unique_names.h"
#include "formats/onnx_io/encode.h"

namespace mxviz::onnx_io {
namespace {

using onnx_export::compose;
using onnx_export::downgrade;
using onnx_import::OnnxModel;
using onnx_import::read_onnx;

Document document_of(int64_t opset, std::vector<FileNode> nodes, std::vector<FileTensor> constants = {}) {
  const Shape shape{2, 3, 4};
  return {.opset = opset,
          .graph = {.name = "test",
                    .inputs = {{.name = "x", .shape = shape, .dtype = DType::float32}},
                    .outputs = {{.name = "y", .shape = shape, .dtype = DType::float32}},
                    .initializers = std::move(constants),
                    .nodes = std::move(nodes)}};
}

io::Input file_of(const Document& document) {
  std::string bytes;
  for (const auto& [head, weights] : encode(document, "", false).model) {
    bytes += head;
    if (weights) bytes.append(reinterpret_cast<const char*>(weights->bytes().data()), weights->byte_size());
  }
  return io::Input::of("test.onnx", std::move(bytes));
}

std::vector<std::string> operators_of(const Graph& graph) {
  std::vector<std::string> ops;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].is_variable()) ops.push_back(graph[id].op);
  }
  return ops;
}

TEST(UniqueNames, LeaveReservedNamesToTheirOwners) {
  UniqueNames names;
  names.reserve("a_2");
  EXPECT_EQ(names.take("a"), "a");
  EXPECT_EQ(names.take("a"), "a_3");
  EXPECT_EQ(names.take("a_2"), "a_2");
  EXPECT_EQ(names.take("a_3"), "a_3_2");
}

TEST(ReadOnnx, LeavesWeightsInTheFile) {
  const Array weight = Array::of_integers(DType::float32, {1000}, Ints(1000, 7));
  const io::Input file = file_of(document_of(17,
                                             {{.op = "ReduceMax", .inputs = {"w"}, .outputs = {"most"}},
                                              {.op = "Add", .inputs = {"x", "most"}, .outputs = {"y"}}},
                                             {{"w", weight}}));
  const OnnxModel model = read_onnx(file);
  const Array& read = model.graph[1].value.value();
  EXPECT_EQ(read, weight);
  EXPECT_GT(read.bytes().data(), file.bytes().data());
  EXPECT_LT(read.bytes().data(), &file.bytes().back());
}

TEST(ReadOnnx, OldSoftmaxMergesTheAxesThatFollow) {
  const auto read = [](int64_t axis) {
    const FileNode softmax{.op = "Softmax", .inputs = {"x"}, .outputs = {"y"}, .attributes = {{"axis", axis}}};
    return operators_of(read_onnx(file_of(document_of(12, {softmax}))).graph);
  };
  EXPECT_EQ(read(2), std::vector<std::string>{"Softmax"});
  EXPECT_EQ(read(1), (std::vector<std::string>{"Flatten", "Softmax", "Shape", "Reshape"}));
}

// On constants, the replacement is folded, so its numbers can be seen.
TEST(Downgrade, ReplacementsGiveTheSameNumbers) {
  const auto at_opset_11 = [](FileNode node, DType dtype) {
    node.outputs = {"y"};
    const Analysis model =
        analyse(read_onnx(file_of(document_of(17, {node},
                                              {{"a", Array::of_integers(dtype, {2, 2}, Ints{1, -3, 100, 104})},
                                               {"b", Array::of_integers(dtype, {2}, Ints{1, 2})}})))
                    .graph);
    const Analysis older = downgrade(model, 11).value();
    EXPECT_TRUE(compose(older, 11).obstacles.empty());
    return analyse(older.graph).facts[older.graph.heads.front()].value.value().integers();
  };
  EXPECT_EQ(at_opset_11({.op = "Trilu", .inputs = {"a"}}, DType::float32), (Ints{1, -3, 0, 104}));
  EXPECT_EQ(
      at_opset_11({.op = "LayerNormalization", .inputs = {"a", "b"}, .attributes = {{"epsilon", 0.0}}}, DType::float32),
      (Ints{1, -2, -1, 2}));
  EXPECT_EQ(at_opset_11({.op = "Relu", .inputs = {"a"}}, DType::int32), (Ints{1, 0, 100, 104}));
}

TEST(Encode, MovesWeightsOutBeyondProtobufsLimit) {
  const auto never_made = [] { return Array::Bytes(); };
  const Array gibibyte = Array::deferred(DType::uint8, {int64_t{1} << 30}, never_made);
  const std::vector<FileNode> nodes = {{.op = "Relu", .inputs = {"x"}, .outputs = {"y"}}};
  EXPECT_TRUE(encode(document_of(17, nodes, {{"a", gibibyte}}), "data", false).data.empty());
  EXPECT_EQ(encode(document_of(17, nodes, {{"a", gibibyte}, {"b", gibibyte}}), "data", false).data.size(), 2);
}

TEST(Encode, RunsTheChecker) {
  EXPECT_THROW(encode(document_of(17, {{.op = "Relu", .inputs = {"nowhere"}, .outputs = {"y"}}}), "", false), Fault);
}

}  // namespace
}  // namespace mxviz::onnx_io
