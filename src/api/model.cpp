#include <filesystem>
#include <mutex>

#include "api/bridge.h"
#include "diag/usage.h"
#include "io/output.h"
#include "layout/render.h"
#include "model/export.h"
#include "model/names.h"
#include "views/model_view.h"

namespace mxviz {
namespace {

std::vector<std::string> as_flag_values(const std::map<std::string, std::string>& by_name) {
  std::vector<std::string> values;
  values.reserve(by_name.size());
  for (const auto& [name, value] : by_name) values.push_back(fmt::format("{}={}", name, value));
  return values;
}

std::vector<Tensor> to_tensors(const Analysis& analysis, const std::vector<TensorRef>& references) {
  std::vector<Tensor> tensors;
  for (const TensorRef reference : references) {
    const Node& node = analysis.graph[reference.node];
    const Output& output = node.outputs[reference.index];
    const TensorFacts& facts = analysis.facts[reference];
    Tensor tensor{
        .name = output.name, .node = node.name, .op = node.op, .index = reference.index, .hidden = output.hidden};
    if (facts.dtype) tensor.dtype = name_of(*facts.dtype);
    if (facts.shape.has_rank()) tensor.shape.emplace();
    for (const Dim& dim : facts.shape) tensor.shape->push_back({.size = dim.maybe_number(), .text = dim.str()});
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

}  // namespace

Model::Model(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}

Model Model::load(const std::string& path, const LoadOptions& options) {
  const model::Request request{.path = path,
                               .shapes = as_flag_values(options.shapes),
                               .dtypes = as_flag_values(options.dtypes),
                               .heads = options.heads,
                               .params = options.params,
                               .epoch = options.epoch,
                               .no_params = options.no_params};
  return guarded([&] { return Model(std::make_shared<const Loaded>(Loaded{model::load(request)})); });
}

std::vector<Diagnostic> Model::diagnostics() const { return to_diagnostics(loaded_->analysis.findings); }

bool Model::has_errors() const { return mxviz::has_errors(loaded_->analysis.findings); }

std::vector<Tensor> Model::tensors() const {
  return to_tensors(loaded_->analysis, model::all_tensors(loaded_->analysis.graph));
}

std::vector<Tensor> Model::inputs() const {
  std::vector<TensorRef> found;
  for (NodeId id = 0; id < loaded_->analysis.graph.size(); ++id) {
    if (loaded_->analysis.roles[id] == Role::input) found.push_back({.node = id});
  }
  return to_tensors(loaded_->analysis, found);
}

std::vector<Tensor> Model::outputs() const { return to_tensors(loaded_->analysis, loaded_->analysis.graph.heads); }

Tensor Model::tensor(const std::string& name) const {
  const auto find = [&] { return model::find_tensor(loaded_->analysis.graph, {.word = name}, model::Hidden::accept); };
  return to_tensors(loaded_->analysis, {guarded([&] { return loaded_->located(find); })}).front();
}

std::vector<Diagnostic> Model::plot(const std::string& path, const PlotOptions& options) const {
  return guarded([&] {
    const std::string extension = std::filesystem::path(path).extension().string();
    const std::optional<PictureFormat> format = extension.empty() ? std::nullopt : picture_format(extension.substr(1));
    if (!format) refuse_usage(fmt::format("'{}' does not end in .svg, .png, .pdf or .dot", path));
    views::ModelView view{.show_weights = options.show_weights};
    if (!options.fold) view.boxes.reset();
    Scene scene = views::model_scene(loaded_->analysis, view);
    if (!options.title.empty()) scene.title = options.title;
    static std::mutex graphviz;  // it keeps its state in globals
    const std::scoped_lock lock(graphviz);
    const Picture picture = render(scene, load_style(options.style), *format);
    io::write_file(path, picture.bytes);
    return to_diagnostics(picture.findings);
  });
}

std::vector<Diagnostic> Model::export_onnx(const std::string& path, const OnnxOptions& options) const {
  return guarded([&] {
    const Findings findings = model::export_onnx(*loaded_, path, {.opset = options.opset}).findings;
    if (mxviz::has_errors(findings)) throw Error(to_diagnostics(findings));
    return to_diagnostics(findings);
  });
}

}  // namespace mxviz
