// A model as an event file for TensorBoard's graph view.
#pragma once

#include <string>

#include "analysis/infer/analysis.h"

namespace mxviz::tensorboard {

std::string event_file(const Analysis& analysis);

// Makes the folder if needed, replaces the file that an earlier call left there, and returns its path. "-" is standard
// output. Throws Failure.
std::string write_log(const Analysis& analysis, const std::string& folder);

}  // namespace mxviz::tensorboard
