#pragma once

#include "diff/explain/draft.h"

namespace mxviz::diff {

// Decides, by trials and by what lies close by, which drafts stay errors and which are only unproven.
void settle(Drafts& drafts, const Comparer& comparer, const Alignment& alignment);

}  // namespace mxviz::diff
