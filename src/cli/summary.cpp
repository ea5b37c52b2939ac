#include "model/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>

#include "cli/command.h"
#include "model/model.h"
#include "model/sources.h"
#include "model/wording.h"
#include "report/table.h"

namespace mxviz::cli {
namespace {

using report::Json;
using Kind = report::Column::Kind;

std::string count_text(const Dim& count) {
  return count.is_number() ? report::with_commas(count.number()) : count.str();
}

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

std::string layers_text(const Analysis& analysis, const model::Summary& summary, const report::Terminal& terminal) {
  report::Table table{.columns = {{"Layer", Kind::elastic},
                                  {"Operator", Kind::elastic},
                                  {"Output shape", Kind::elastic},
                                  {"Parameters", Kind::number},
                                  {"Multiply-adds", Kind::number},
                                  {"Memory", Kind::number}}};
  const auto unless_zero = [](const Dim& count) { return count == Dim(0) ? "" : count_text(count); };
  for (const model::Layer& layer : summary.layers) {
    table.rows.push_back({analysis.graph[layer.node].name, model::kind_of(analysis, layer.node),
                          shapes_text(visible_shapes(analysis, layer.node)), unless_zero(layer.parameters),
                          unless_zero(layer.macs), bytes_text(layer.activation_bytes)});
  }
  const auto total_line = [](std::string_view title, const model::Total& total, const auto text_of) {
    if (total.lacking.empty()) return fmt::format("{:19}{}\n", title, text_of(total.known));
    return fmt::format("{:19}at least {} (unknown for {})\n", title, text_of(total.known),
                       model::counted(total.lacking.size(), "node"));
  };
  return table.text(terminal) + '\n' + total_line("Parameters", summary.parameters, count_text) +
         total_line("Auxiliary states", summary.auxiliary, count_text) +
         total_line("Multiply-adds", summary.macs, count_text) +
         total_line("Activation memory", summary.activation_bytes, bytes_text);
}

std::string layers_csv(const Analysis& analysis, const model::Summary& summary) {
  report::Table table{
      .columns = {{"name"}, {"op"}, {"shapes"}, {"parameters"}, {"auxiliary"}, {"macs"}, {"activation_bytes"}}};
  for (const model::Layer& layer : summary.layers) {
    table.rows.push_back({analysis.graph[layer.node].name, model::kind_of(analysis, layer.node),
                          shapes_text(visible_shapes(analysis, layer.node)), csv_figure(layer.parameters),
                          csv_figure(layer.auxiliary), csv_figure(layer.macs), csv_figure(layer.activation_bytes)});
  }
  return table.csv();
}

Json::Members layers_json(const Analysis& analysis, const model::Summary& summary) {
  std::vector<Json> layers;
  layers.reserve(summary.layers.size());
  for (const model::Layer& layer : summary.layers) {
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

report::Table arrays_table(const weights::Entries& entries, bool for_csv) {
  report::Table table{.columns = {{"Name", Kind::elastic},
                                  {"Shape"},
                                  {"Dtype"},
                                  {"Storage"},
                                  {"Min", Kind::number},
                                  {"Max", Kind::number},
                                  {"Sum", Kind::number}}};
  if (for_csv) {
    for (report::Column& column : table.columns) column.title[0] = static_cast<char>(std::tolower(column.title[0]));
  }
  const auto number = [&](std::optional<double> value) {
    return value ? fmt::format("{:.{}g}", *value, for_csv ? 17 : 4) : "";
  };
  for (const weights::Entry& entry : entries) {
    const weights::Statistics statistics = weights::statistics_of(entry);
    table.rows.push_back({entry.name.value_or(""), entry.array ? entry.array->shape().str() : "none",
                          std::string(entry.array ? name_of(entry.array->dtype()) : ""),
                          std::string(name_of(entry.storage)), number(statistics.min), number(statistics.max),
                          number(statistics.sum)});
  }
  return table;
}

std::string arrays_total(const weights::Entries& entries) {
  Dim values = 0;
  Dim bytes = 0;
  for (const weights::Entry& entry : entries) {
    if (!entry.array) continue;
    const Array& held = entry.stored ? *entry.stored : *entry.array;
    values = values + static_cast<int64_t>(held.size());
    bytes = bytes + static_cast<int64_t>(held.byte_size());
  }
  return fmt::format("\n{}, {} stored values, {}\n", model::counted(entries.size(), "array"), count_text(values),
                     bytes_text(bytes));
}

class SummaryCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "summary",
            .purpose = "Count parameters, multiply-adds and memory by layer, or list the arrays of a weights file",
            .flags = with_model_flags(request_, {json_flag(), {"--csv", "", &csv_, "Print the rows as CSV"}}),
            .examples = {{"mxviz summary net-symbol.json --shape data=1,3,224,224", "See what each layer costs"},
                         {"mxviz summary net-0000.params", "List the arrays of a weights file"}}};
  }

  Exit run(const Console& console) override {
    if (csv_ && wants_json()) {
      throw Failure(Failure::Kind::unusable, Finding{.code = "usage", .message = "give only one of --json and --csv"});
    }
    const model::Sources sources = model::find_sources(request_);
    if (sources.model) return summarise_model(model::load(request_, sources).analysis, console);
    list_arrays(weights::read_weights(*sources.weights), console);
    return Exit::done;
  }

  Json::Members empty_result() const override {
    const model::Total unknown{.known = Dim()};
    return layers_json({.graph = Graph()},
                       {.parameters = unknown, .auxiliary = unknown, .macs = unknown, .activation_bytes = unknown});
  }

 private:
  Exit summarise_model(const Analysis& analysis, const Console& console) const {
    const model::Summary summary = model::summarise(analysis);
    Findings findings = analysis.findings;
    if (wants_json() || csv_) append(findings, summary.findings);  // the table says it in its totals
    if (wants_json()) {
      console.print_json(layers_json(analysis, summary), findings);
    } else {
      console.print(csv_ ? layers_csv(analysis, summary) : layers_text(analysis, summary, console.terminal()));
    }
    console.show(findings);
    return exit_for(findings);
  }

  void list_arrays(const weights::Entries& entries, const Console& console) const {
    if (wants_json()) return console.print_json({{"arrays", arrays_json(entries)}}, {});
    const report::Table table = arrays_table(entries, csv_);
    console.print(csv_ ? table.csv() : table.text(console.terminal()) + arrays_total(entries));
  }

  model::Request request_;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> summary_command() { return std::make_unique<SummaryCommand>(); }

}  // namespace mxviz::cli
