// All that diff says to people.
#pragma once

#include <string>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

struct Worded {
  Difference finding;  // it has no number yet
  std::string kind;    // findings of one code and kind, at one operator, are repeats
};

Worded put_in_words(const Suspect& suspect, const Side& model, const Side& other);

}  // namespace mxviz::diff
