#include "report/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <limits>

#include "analysis/infer/analysis.h"
#include "base/diag/phrases.h"
#include "report/table.h"

namespace mxviz::report {
namespace {

using Kind = Column::Kind;

std::string count_text(const Dim& count) { return count.is_number() ? with_commas(count.number()) : count.str(); }

std::string bytes_text(const Dim& bytes) {
  if (!bytes.is_number()) return bytes.is_unknown() ? "?" : bytes.str() + " B";
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes.number());
  size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, kUnits.at(unit));
}

std::string csv_figure(const Dim& figure) { return figure.is_unknown() ? "" : figure.str(); }

std::vector<Shape> visible_shapes(const Analysis& analysis, NodeId id) {
  std::vector<Shape> shapes;
  for (uint32_t index = 0; index < analysis.graph[id].outputs.size(); ++index) {
    if (!analysis.graph[id].outputs[index].hidden) shapes.push_back(analysis.facts[{id, index}].shape);
  }
  return shapes;
}

// A run of equal shapes is given once: "1×8 (4 times)".
std::string shapes_text(const std::vector<Shape>& shapes) {
  std::vector<std::string> runs;
  for (size_t begin = 0, end = 0; begin < shapes.size(); begin = end) {
    while (end < shapes.size() && shapes[end] == shapes[begin]) ++end;
    runs.push_back(shapes[begin].str() + (end - begin > 1 ? fmt::format(" ({} times)", end - begin) : ""));
  }
  return fmt::to_string(fmt::join(runs, ", "));
}

// `digits` is how many of each figure are shown.
std::vector<std::string> array_cells(const weights::Entry& entry, int digits) {
  const auto number = [&](std::optional<double> value) { return value ? fmt::format("{:.{}g}", *value, digits) : ""; };
  const weights::Statistics statistics = weights::statistics_of(entry);
  return {entry.name.value_or(""),
          entry.array ? entry.array->shape().str() : "none",
          std::string(entry.array ? name_of(entry.array->dtype()) : ""),
          std::string(name_of(entry.storage)),
          number(statistics.min),
          number(statistics.max),
          number(statistics.sum)};
}

}  // namespace

std::string layers_text(const Analysis& analysis, const cost::Summary& summary, const Terminal& terminal) {
  Table table{.columns = {{"Layer", Kind::elastic},
                          {"Operator", Kind::elastic},
                          {"Output shape", Kind::elastic},
                          {"Parameters", Kind::number},
                          {"Multiply-adds", Kind::number},
                          {"Memory", Kind::number}}};
  const auto unless_zero = [](const Dim& count) { return count == Dim(0) ? "" : count_text(count); };
  for (const cost::Layer& layer : summary.layers) {
    table.rows.push_back({analysis.graph[layer.node].name, kind_of(analysis, layer.node),
                          shapes_text(visible_shapes(analysis, layer.node)), unless_zero(layer.parameters),
                          unless_zero(layer.macs), bytes_text(layer.activation_bytes)});
  }
  const auto total_line = [](std::string_view title, const cost::Total& total, const auto text_of) {
    if (total.lacking.empty()) return fmt::format("{:19}{}\n", title, text_of(total.known));
    return fmt::format("{:19}at least {} (unknown for {})\n", title, text_of(total.known),
                       counted(total.lacking.size(), "node"));
  };
  return table.text(terminal) + '\n' + total_line("Parameters", summary.parameters, count_text) +
         total_line("Auxiliary states", summary.auxiliary, count_text) +
         total_line("Multiply-adds", summary.macs, count_text) +
         total_line("Activation memory", summary.activation_bytes, bytes_text);
}

std::string layers_csv(const Analysis& analysis, const cost::Summary& summary) {
  Table table{.columns = {{"name"}, {"op"}, {"shapes"}, {"parameters"}, {"auxiliary"}, {"macs"}, {"activation_bytes"}}};
  for (const cost::Layer& layer : summary.layers) {
    table.rows.push_back({analysis.graph[layer.node].name, kind_of(analysis, layer.node),
                          shapes_text(visible_shapes(analysis, layer.node)), csv_figure(layer.parameters),
                          csv_figure(layer.auxiliary), csv_figure(layer.macs), csv_figure(layer.activation_bytes)});
  }
  return table.csv();
}

Json::Members layers_json(const Analysis& analysis, const cost::Summary& summary) {
  std::vector<Json> layers;
  layers.reserve(summary.layers.size());
  for (const cost::Layer& layer : summary.layers) {
    const Node& node = analysis.graph[layer.node];
    layers.push_back(Json::object({{"name", node.name},
                                   {"op", node.is_variable() ? Json() : Json(node.op)},
                                   {"shapes", visible_shapes(analysis, layer.node)},
                                   {"parameters", layer.parameters},
                                   {"auxiliary", layer.auxiliary},
                                   {"macs", layer.macs},
                                   {"activation_bytes", layer.activation_bytes}}));
  }
  return {{"parameters", summary.parameters.whole()},
          {"auxiliary", summary.auxiliary.whole()},
          {"macs", summary.macs.whole()},
          {"activation_bytes", summary.activation_bytes.whole()},
          {"layers", Json::rows(layers)}};
}

Json arrays_json(const weights::Entries& entries) {
  std::vector<Json> rows;
  for (const weights::Entry& entry : entries) {
    const weights::Statistics statistics = weights::statistics_of(entry);
    rows.push_back(Json::object({{"name", entry.name},
                                 {"shape", entry.array ? Json(entry.array->dims()) : Json()},
                                 {"dtype", entry.array ? Json(entry.array->dtype()) : Json()},
                                 {"storage", name_of(entry.storage)},
                                 {"min", statistics.min},
                                 {"max", statistics.max},
                                 {"sum", statistics.sum},
                                 {"non_finite", statistics.nans + statistics.infinities}}));
  }
  return Json::rows(rows);
}

std::string arrays_text(const weights::Entries& entries, const Terminal& terminal) {
  Table table{.columns = {{"Name", Kind::elastic},
                          {"Shape"},
                          {"Dtype"},
                          {"Storage"},
                          {"Min", Kind::number},
                          {"Max", Kind::number},
                          {"Sum", Kind::number}}};
  int64_t values = 0;
  int64_t bytes = 0;
  for (const weights::Entry& entry : entries) {
    table.rows.push_back(array_cells(entry, 4));
    if (const std::optional<Array>& held = entry.stored ? entry.stored : entry.array) {
      values += static_cast<int64_t>(held->size());
      bytes += static_cast<int64_t>(held->byte_size());
    }
  }
  return fmt::format("{}\n{}, {} stored values, {}\n", table.text(terminal), counted(entries.size(), "array"),
                     with_commas(values), bytes_text(bytes));
}

std::string arrays_csv(const weights::Entries& entries) {
  Table table{.columns = {{"name"},
                          {"shape"},
                          {"dtype"},
                          {"storage"},
                          {"min", Kind::number},
                          {"max", Kind::number},
                          {"sum", Kind::number}}};
  for (const weights::Entry& entry : entries)
    table.rows.push_back(array_cells(entry, std::numeric_limits<double>::max_digits10));
  return table.csv();
}

}  // namespace mxviz::report
