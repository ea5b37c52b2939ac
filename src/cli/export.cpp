#include "model/export.h"

#include <chrono>

#include "cli/command.h"
#include "diag/usage.h"

namespace mxviz::cli {
namespace {

// A line on the terminal for an export that takes over a second.
class ExportProgress {
 public:
  explicit ExportProgress(const Console& console) : console_(console) {}
  ExportProgress(const ExportProgress&) = delete;
  ExportProgress& operator=(const ExportProgress&) = delete;
  ~ExportProgress() {
    if (percent_) console_.status("");
  }

  void update(size_t written, size_t total) {
    const size_t percent = 100 * written / total;
    if (percent == percent_ || Clock::now() - start_ < std::chrono::seconds(1)) return;
    percent_ = percent;
    console_.status(fmt::format("writing the weights: {}%", percent));
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Console& console_;
  Clock::time_point start_ = Clock::now();
  std::optional<size_t> percent_;
};

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    std::vector<Flag> flags = {
        {"-o,--output", "FILE", &output_, "Where to write, or - for standard output; by default <stem>.onnx"},
        {"--opset", "N", &opset_,
         fmt::format("The ONNX opset, from {} to {}, which is the default", onnx_io::kOldestWrittenOpset,
                     onnx_io::kDialectOpset)},
        {"--external-data", "", &external_data_, "Keep the weights in FILE.data, as is done anyway beyond 2 GiB"},
        json_flag(),
    };
    return {.name = "export",
            .purpose = "Write an ONNX file that gives MXNet's numbers",
            .flags = with_model_flags(request_, std::move(flags)),
            .examples = {{"mxviz export net-symbol.json --shape data=1,3,224,224",
                          "Writes net.onnx, with the weights beside the symbol"},
                         {"mxviz export net-symbol.json --shape data=N,3,H,W --opset 13",
                          "For any batch and image size, and an older runtime"},
                         {"mxviz export net-symbol.json --shape 1,3,224,224 --head pool1_output -o features.onnx",
                          "Only the part up to a tensor"}}};
  }

  Exit run(const Console& console) override {
    onnx_io::require_written_opset(opset_);
    refuse_both("--json", wants_json(), "-o -", output_ == "-");
    if (output_ == "-" && console.terminal().width > 0) {
      refuse_usage("an ONNX file is binary, and standard output is a terminal", "redirect it, or name a file with -o");
    }
    auto progress = std::make_optional<ExportProgress>(console);
    const model::Model model = model::load(request_);
    const std::string path = output_.value_or(model.stem + ".onnx");
    const auto show_progress = [&](size_t written, size_t total) { progress->update(written, total); };
    const onnx_io::ExportResult result = model::export_onnx(
        model, path,
        {.opset = opset_, .external_data = external_data_, .progress = show_progress, .strict = is_strict()});
    progress.reset();
    console.show(result.findings, /*all=*/!result.is_written);
    if (wants_json()) console.print_json(result_json(path, result), result.findings);
    if (!result.is_written) {
      console.say(has_errors(result.findings) ? "nothing was written" : "nothing was written, because of --strict");
      return Exit::faulty;
    }
    if (path != "-") {
      console.say(fmt::format("wrote {}{} (opset {}, {} bytes)", path,
                              result.data_path.empty() ? "" : " and " + result.data_path, opset_,
                              report::with_commas(static_cast<int64_t>(result.bytes))));
    }
    return Exit::done;
  }

  report::Json::Members empty_result() const override { return result_json("", {}); }

 private:
  report::Json::Members result_json(const std::string& path, const onnx_io::ExportResult& result) const {
    using report::Json;
    return {{"path", result.is_written ? Json(path) : Json()},
            {"data_path", result.data_path.empty() ? Json() : Json(result.data_path)},
            {"opset", opset_},
            {"bytes", result.bytes},
            {"inputs", result.inputs},
            {"outputs", result.outputs}};
  }

  model::Request request_;
  std::optional<std::string> output_;
  int64_t opset_ = onnx_io::kDialectOpset;
  bool external_data_ = false;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace mxviz::cli
