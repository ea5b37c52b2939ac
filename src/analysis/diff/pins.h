// Keeps one wrong shape from making all that follows it differ.
//
//   model  Conv with stride 1 gives 8×8, Relu, Pool
//   other  Conv with stride 2 gives 4×4, Relu, Pool
//
// The other Conv is "pinned" to 8×8: its readers are told that it gives that shape. So the Relu and the Pool match.
#pragma once

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

// Pins the steps of `other` that are the first on their way to give a wrong shape. False when there are none.
// A wrong shape behind one of those shows only in the next round, after `other` is normalised and aligned anew.
bool pin_wrong_shapes(const Side& model, Side& other, const Alignment& alignment);

// Each round goes through the whole graph and folds its constants anew, so large graphs get fewer.
size_t most_rounds_of_pins(const Side& other);

}  // namespace mxviz::diff
