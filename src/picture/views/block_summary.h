// What a person would say that a block is made of.
#pragma once

#include <cstddef>
#include <string>

#include "analysis/structure/blocks.h"
#include "picture/views/subject.h"

namespace mxviz::views {

inline constexpr size_t kSummaryBytes = 40;

// The building blocks in it, counted: "bottleneck ×3", "Convolution ×2, Pooling", and for a unit
// with its join, "Convolution ×4 → Concat".
// Normalisations, activations and reshapes are named only where there is nothing else. It ends in "…" if it is not all.
std::string summary_of(const Subject& subject, const structure::BlockTree& tree, structure::BlockId id,
                       size_t most_bytes = kSummaryBytes);

// Whether that summary is a few kinds of building blocks, and so says more than a name would.
bool has_short_summary(const Subject& subject, const structure::BlockTree& tree, structure::BlockId id);

}  // namespace mxviz::views
