// Uses every name in the headers of release 0.1. Never change it: it stands for the programs that users have written.
#include <mxviz/compare.h>
#include <mxviz/diagnostic.h>
#include <mxviz/model.h>

#include <iostream>

namespace {

void print_tensor(const mxviz::Tensor& tensor) {
  std::cout << tensor.name << ' ' << tensor.node << ' ' << tensor.op << ' ' << tensor.index << ' ' << tensor.hidden
            << ' ' << tensor.dtype.value_or("?");
  for (const mxviz::Dimension& dimension : tensor.shape.value()) {
    std::cout << ' ' << dimension.text << '/' << dimension.size.value_or(-1);
  }
  std::cout << '\n';
}

const char* name_of(mxviz::Comparison::Verdict verdict) {
  switch (verdict) {
    case mxviz::Comparison::Verdict::equivalent:
      return "equivalent";
    case mxviz::Comparison::Verdict::different:
      return "different";
    case mxviz::Comparison::Verdict::undecided:
      return "undecided";
  }
  return "";
}

void use_the_library() {
  const mxviz::LoadOptions options{.shapes = {{"data", "N,3,32,32"}},
                                   .dtypes = {{"data", "float32"}},
                                   .heads = {"fc1_output"},
                                   .params = "samples/resnet-0000.params",
                                   .epoch = std::nullopt,
                                   .no_params = false};
  const mxviz::Model model = mxviz::Model::load("samples/resnet-symbol.json", options);
  std::cout << model.has_errors() << ' ' << model.diagnostics().size() << ' ' << model.tensors().back().name << '\n';
  print_tensor(model.inputs().at(0));
  print_tensor(model.outputs().at(0));

  const mxviz::PlotOptions plot{"dark", "A title", false, true};
  const mxviz::OnnxOptions onnx{13};
  std::cout << model.plot("model.svg", plot).size() << ' ' << model.export_onnx("model.onnx", onnx).size() << '\n';

  mxviz::Comparison (*const compare)(const mxviz::Model&, const mxviz::Model&) = mxviz::compare;
  const mxviz::Comparison comparison = compare(model, mxviz::Model::load("model.onnx"));
  std::cout << name_of(comparison.verdict) << ' ' << comparison.weights_compared << '\n';
  for (const mxviz::Diagnostic& finding : comparison.findings) {
    if (finding.level != mxviz::Diagnostic::Level::note) std::cout << finding.text;
  }

  try {
    model.tensor("pool");
  } catch (const mxviz::Error& error) {
    const mxviz::Diagnostic& first = error.diagnostics().at(0);
    std::cout << (first.level == mxviz::Diagnostic::Level::error) << ' ' << first.code << ' ' << first.message << '\n';
  }
  const mxviz::Diagnostic own{mxviz::Diagnostic::Level::warning, "code", "message", "help", {"a"}, {"b"}, "text\n"};
  throw mxviz::Error({own});
}

}  // namespace

int main() {
  try {
    use_the_library();
  } catch (const std::runtime_error& error) {
    std::cout << error.what();
  }
}
