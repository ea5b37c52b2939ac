// A symbol file through inference, checks, export and folding. The first line has the values of --shape.
#include <sstream>

#include "analysis/check/check.h"
#include "analysis/cost/summary.h"
#include "analysis/model/model.h"
#include "analysis/rewrite/lower.h"
#include "exporting.h"
#include "formats/sources/sources.h"
#include "picture/views/model_view.h"
#include "target.h"

namespace mxviz::fuzz {

void run(const std::string& input) {
  const size_t line_end = std::min(input.find('\n'), input.size());
  model::Request request{.files = {.path = "fuzzed"}};
  std::istringstream words(input.substr(0, line_end));
  for (std::string word; words >> word;) request.shapes.push_back(word);
  const model::Model model = model::load(request, {.model = io::Input::of(request.files.path, input.substr(line_end))});
  check::all_findings(model);
  cost::summarise(model);
  if (has_errors(model.analysis.findings)) {
    lower(model.analysis);  // as plot --beside-onnx does
  } else {
    export_to_nowhere(model.analysis, onnx_io::kDialectOpset);
  }
  views::model_scene(model.analysis, {.boxes = 8});
}

}  // namespace mxviz::fuzz
