// Joins what makes a model invalid with the differences at the same place, so that one fault gives one finding.
//
//   a stride of 2 for 1 makes an Add fail    the stride explains the fault, and is the finding
//   an invalid Gemm looks like another op    the fault explains the difference, and is the finding
#pragma once

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/side.h"
#include "analysis/diff/verdict/counterparts.h"

namespace mxviz::diff {

// The faults that no suspect explains, and then the suspects that no fault explains.
Suspects with_faults_of_files(Suspects suspects, Sides sides, const Counterparts& counterparts);

}  // namespace mxviz::diff
