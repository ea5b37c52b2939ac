// Nodes, tensors and numbers, as parts of a sentence.
#pragma once

#include <span>
#include <string>

#include "analysis/diff/explain/cause.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

std::string label_of(const Side& side, NodeId node);  // of the given graph: "'conv0' (Convolution)"
std::string formulas_of(const Side& side, std::span<const NodeId> steps);  // "x * 0.5, Relu", or "none"
std::string tensors_text(const Side& side, const Operands& operands);      // "'a' and 'b'"
std::string constant_name(const Side& side, TensorRef constant);           // in quotes; empty if the user never saw it
std::string axes_text(const Ints& axes);                                   // "axis 1", "axes 1 and 2 together"
std::string sizes_text(const Sizes& sizes);                                // "N is 2 and H is 9"
std::string requirement_text(const Requirement& requirement);              // "H is at least 3"
std::string pattern_text(const Diagnosis& diagnosis);                      // completes "the weights are "
std::string extent_text(const Diagnosis& diagnosis);                       // "3 of 216 values are off by up to 0.05"
std::vector<Contrast> contrasts_of(const Settings& settings);

}  // namespace mxviz::diff
