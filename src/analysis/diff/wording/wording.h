// The code, the message and the help for each cause.
#pragma once

#include <string>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

struct Worded {
  Difference finding;      // it has no nodes and no number yet
  std::string repeat_key;  // findings with one code and one key, at one kind of operator, are repeats of one fault
};

Worded put_in_words(const Suspect& suspect, Sides sides);

}  // namespace mxviz::diff
