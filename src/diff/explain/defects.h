// What MXNet's own ONNX exporters are known to get wrong, and what to do about it.
#pragma once

#include "diff/result.h"
#include "diff/side.h"

namespace mxviz::diff {

// Names the defect and gives its remedy as the help, if the finding is one. The node at fault then comes first.
void recognise_defect(Difference& finding, const Side& model, const Side& other);

}  // namespace mxviz::diff
