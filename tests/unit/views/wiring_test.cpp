// A folded picture has exactly the true edges. $MXVIZ_SYMBOLS may name a folder with more symbol files to try.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "picture/views/model_view.h"
#include "picture/views/subject.h"
#include "symbols.h"

namespace mxviz::views {
namespace {

using Wire = std::tuple<std::string, BoxId, BoxId>;  // a tensor, and the boxes that it goes from and to

std::string key_of(TensorRef tensor) { return fmt::format("{}:{}", tensor.node, tensor.index); }

// From the inputs of the nodes, and from the heads. It reads the edges only to learn which head an output shows.
std::set<Wire> true_wires(const Subject& subject, const Scene& scene) {
  const Graph& graph = subject.graph();
  std::vector<BoxId> box_of(graph.size());
  for (BoxId box = 0; box < scene.boxes.size(); ++box) {
    if (scene.boxes[box].kind == Box::Kind::output) continue;
    for (const NodeId id : scene.boxes[box].nodes) box_of[id] = box;
  }

  std::set<Wire> wires;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const TensorRef input : graph[id].inputs) {
      if (subject.is_weight(input.node) || box_of[input.node] == box_of[id]) continue;
      wires.emplace(key_of(input), box_of[input.node], box_of[id]);
    }
  }

  std::set<TensorRef> shown_heads;
  for (const Edge& edge : scene.edges) {
    if (scene.boxes[edge.to].kind != Box::Kind::output) continue;
    for (const TensorRef head : edge.tensors) {
      shown_heads.insert(head);
      wires.emplace(key_of(head), box_of[head.node], edge.to);
    }
  }
  EXPECT_TRUE(shown_heads == std::set(graph.heads.begin(), graph.heads.end()));
  return wires;
}

std::set<Wire> drawn_wires(const Scene& scene) {
  std::set<Wire> wires;
  for (const Edge& edge : scene.edges) {
    for (const TensorRef tensor : edge.tensors) wires.emplace(key_of(tensor), edge.from, edge.to);
  }
  return wires;
}

void expect_true_wiring(const Analysis& analysis) {
  for (const size_t boxes : {5, 15, 50, 200}) {
    const Scene scene = model_scene(analysis, {.boxes = boxes});
    EXPECT_EQ(drawn_wires(scene), true_wires(Subject(analysis), scene)) << "folded to " << boxes << " boxes";
  }
}

// The boxes of a body name the nodes of another graph.
bool has_bodies(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].subgraphs.empty()) return true;
  }
  return false;
}

// Returns how many files it tried.
size_t expect_true_wiring_in(const std::filesystem::path& folder) {
  size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string path = file.path().string();
    if (!path.ends_with("-symbol.json")) continue;

    SCOPED_TRACE(path);
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    const Analysis analysis = analyse(mxnet::read_symbol(text.str(), path).graph);
    if (has_bodies(analysis.graph)) continue;
    expect_true_wiring(analysis);
    ++count;
  }
  return count;
}

TEST(FoldedWiring, IsTrueForSymbolFiles) {
  EXPECT_GT(expect_true_wiring_in("samples"), 0U);
  const char* more = std::getenv("MXVIZ_SYMBOLS");
  if (more != nullptr) {
    EXPECT_GT(expect_true_wiring_in(more), 0U);
  }
}

// Each operator reads the one before it, and the one that is halfway back to the input.
TEST(FoldedWiring, IsTrueWhereManyTensorsPassBetweenBlocks) {
  const auto name_at = [](int index) { return fmt::format("part{}_piece{}_op{}", index / 30, index / 10, index); };
  testing::SymbolText symbol;
  for (int index = 1; index < 120; ++index) {
    symbol.add(name_at(index), "elemwise_add", {name_at(index - 1), name_at(index / 2)});
  }
  expect_true_wiring(symbol.analyse({}));
}

}  // namespace
}  // namespace mxviz::views
