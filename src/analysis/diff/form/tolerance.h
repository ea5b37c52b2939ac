// When two numbers count as one.
#pragma once

#include "base/graph/array.h"

namespace mxviz::diff {

// How far apart two numbers of this type may be, relative to their size. It is a few units of the last place: what
// folding a constant can cost, and about what a runtime's own rounding does to the result. Integers get 0.
double tolerance_of(DType dtype);

// For a comparison of two sides: the larger tolerance, unless one side must be exact.
double shared_tolerance(double a, double b);

// The tolerance is relative to the larger number, or to `least_size` if that is larger still. NaN is close to NaN.
//   close(0, 1e-7, 1e-6)     is false
//   close(0, 1e-7, 1e-6, 1)  is true: the numbers may be what is left of 1 - 1
bool close(double a, double b, double tolerance, double least_size = 0);

}  // namespace mxviz::diff
