#include "picture/views/side_by_side_heading.h"

#include <fmt/format.h>

#include <map>

#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

// Repeats of one fault share a number.
Remark remark_on_repeats(const std::vector<const diff::Difference*>& repeats) {
  const diff::Difference& first = *repeats.front();
  Remark remark{.text = first.message, .mark = mark_of(&first), .badge = std::to_string(first.number)};
  if (repeats.size() > 1) remark.text += fmt::format(" (and {} more like it)", repeats.size() - 1);
  return remark;
}

std::string without_folder(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

std::string headline_of(const diff::Result& result) {
  if (result.verdict == diff::Verdict::different) return "The models differ";
  if (result.verdict == diff::Verdict::undecided) return "No difference found, but not all is proven";
  if (result.weights_compared) return "The models are equivalent";
  return "The models are equivalent in structure; weights were not compared";
}

std::vector<Remark> remarks_on(const diff::Result& result) {
  std::map<size_t, std::vector<const diff::Difference*>> by_number;
  for (const diff::Difference& difference : result.findings) {
    if (difference.number > 0) by_number[difference.number].push_back(&difference);
  }

  std::vector<Remark> remarks;
  for (const auto& [number, repeats] : by_number) {
    if (remarks.size() == kMostListedFindings) {
      remarks.push_back({.text = fmt::format("and {} more", by_number.size() - kMostListedFindings)});
      break;
    }
    remarks.push_back(remark_on_repeats(repeats));
  }
  return remarks;
}

std::vector<Panel> panels_for(const Graphs& graphs, const SideBySideView& view) {
  const bool only_folders_differ = without_folder(view.name) == without_folder(view.other_name);
  const auto panel_for = [&](const Graph& graph, const std::string& path) {
    return Panel{.title = graph.dialect() == Dialect::onnx ? "ONNX" : "MXNet",
                 .detail = only_folders_differ ? path : without_folder(path)};
  };
  return {panel_for(*graphs[0], view.name), panel_for(*graphs[1], view.other_name)};
}

}  // namespace mxviz::views
