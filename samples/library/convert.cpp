// convert MODEL SHAPE TENSOR: looks up a tensor, draws the model, exports it, and proves the export equal to it.
#include <mxviz/compare.h>
#include <mxviz/model.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: convert resnet-symbol.json N,3,32,32 pool_output\n";
    return 2;
  }
  const auto model = mxviz::Model::load(argv[1], {.shapes = {{"data", argv[2]}}});

  const mxviz::Tensor tensor = model.tensor(argv[3]);
  std::cout << tensor.name << " is " << tensor.dtype.value_or("?");
  if (tensor.shape) {
    for (const mxviz::Dimension& dimension : *tensor.shape) std::cout << ' ' << dimension.text;
  }
  std::cout << '\n';

  model.plot("model.svg");
  model.export_onnx("model.onnx");

  const mxviz::Comparison comparison = mxviz::compare(model, mxviz::Model::load("model.onnx"));
  for (const mxviz::Diagnostic& finding : comparison.findings) std::cerr << finding.text;
  if (comparison.verdict != mxviz::Comparison::Verdict::equivalent) return 1;
  std::cout << "model.onnx is equivalent\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
