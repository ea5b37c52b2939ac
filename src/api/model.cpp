#include "mxviz/model.h"

#include "analysis/check/check.h"
#include "api/bridge.h"
#include "picture/tensorboard/events.h"

namespace mxviz::inline v1 {

std::string Model::name() const { return state_->source.name; }

std::string Model::stem() const { return state_->stem; }

std::optional<std::string> Model::weights_name() const {
  const std::string& file = state_->weights_file.name;
  return file.empty() ? std::nullopt : std::optional(file);
}

bool Model::is_onnx() const { return state_->is_onnx(); }

std::vector<Diagnostic> Model::diagnostics() const { return api::to_diagnostics(state_->analysis.findings); }

bool Model::has_errors() const { return mxviz::has_errors(state_->analysis.findings); }

std::vector<Diagnostic> Model::check() const {
  return api::to_diagnostics(api::guarded([&] { return check::all_findings(*state_); }));
}

std::string Model::tensorboard_events() const {
  return api::guarded([&] { return tensorboard::event_file(state_->analysis); });
}

std::string Model::write_tensorboard(const std::string& folder) const {
  return api::guarded([&] { return tensorboard::write_log(state_->analysis, folder); });
}

}  // namespace mxviz::inline v1
