// What the page knows of its models apart from their picture, for the side panel, the search and the keys.
#pragma once

#include <span>

#include "base/json/json.h"
#include "picture/viewer/content.h"
#include "picture/viewer/numbering.h"

namespace mxviz::viewer {

// Adds the nodes, tensors, heads, totals, findings and matches to the page's data.
void add_facts(const Content& content, const Numberings& numberings, Json::Members& data);

// Adds the parameters and multiply-adds of `nodes`. A cost of 0 is left out, and an unknown one is null.
void add_costs(const views::Subject& subject, std::span<const NodeId> nodes, Json::Members& members);

}  // namespace mxviz::viewer
