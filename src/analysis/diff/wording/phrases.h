// Nodes, tensors and numbers, as parts of a sentence.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/explain/cause.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

std::string label_of_node(const Side& side, NodeId node);  // "'conv0' (Convolution)"
std::string label_of_step(const Side& side, NodeId step);  // that of the node which it stands for
std::string formulas_of(const Side& side, Steps steps);    // "x * 0.5, Relu", or "none"

std::string tensors_text(const Side& side, const Operands& operands);  // "'a' and 'b'"
std::string constant_name(const Side& side, TensorRef constant);       // in quotes; empty if the user never saw it
std::string weights_text(const Side& side, TensorRef constant);        // its name, or "those of 'conv0' (Convolution)"
std::string constant_text(const std::optional<Shape>& shape, bool are_sizes);  // see OtherConstants

std::string dtype_text(MaybeDType dtype);
std::string axes_text(const Ints& axes);                       // "axis 1", "axes 1 and 2 together"
std::string view_text(const Shape& shape, const Ints& order);  // "2×3 with its axes in the order [1, 0]"
std::string cut_text(const OtherSlice::Cut& cut);              // "3 of every 8 elements, from number 2 on"
std::string sizes_text(const Sizes& sizes);                    // "N is 2 and H is 9"
std::string requirement_text(const Requirement& requirement);  // "H is at least 3"

std::string pattern_text(const Diagnosis& diagnosis);  // completes "the weights are "; empty for no pattern
std::string extent_text(const Diagnosis& diagnosis);   // "3 of 216 values are off by up to 0.05"
std::vector<Contrast> contrasts_of(const Settings& settings);

}  // namespace mxviz::diff
