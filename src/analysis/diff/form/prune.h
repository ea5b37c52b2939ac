// Finds and drops the terms that no output needs. The builder leaves many: each rewrite makes a new term, and the old
// one stays for any other reader.
#pragma once

#include <vector>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// By term: how often it is read by terms that are needed. Inputs and outputs get one more, so 0 means "not needed".
std::vector<uint32_t> count_readers(const Form& form);

// The terms that are left get new ids.
void drop_unread_terms(Form& form);

}  // namespace mxviz::diff
