// What the side panel shows beside a node of one of two models.
#pragma once

#include <vector>

#include "analysis/diff/result.h"
#include "picture/views/subject.h"

namespace mxviz::viewer {

// `matches`, and after them matches for their weights. On each side, the operator that does the job comes first: the
// Gemm, and not the Shape that helps to flatten its input.
std::vector<diff::Match> counterparts(const views::Subject& model, const views::Subject& other,
                                      const std::vector<diff::Match>& matches);

}  // namespace mxviz::viewer
