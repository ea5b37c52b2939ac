// When two terms of one form are the same term, so that the form holds it once.
#pragma once

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

inline size_t mix_hash(size_t hash, size_t more) { return (hash ^ more) * 0x9E3779B97F4A7C15U + (hash >> 29); }

// Leaves out operands, floats and arrays. So equal terms of two forms have the same, too.
size_t outline_hash(const Term& term);

// Two such terms may be different tensors although they look alike: two RandomNormals, or two absent weights.
bool is_never_shared(const Term& term);

// For terms that may be shared. Identical terms have one hash.
size_t identity_hash(const Term& term);
bool identical(const Term& a, const Term& b);

}  // namespace mxviz::diff
