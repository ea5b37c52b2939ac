#include "ops/mxnet_ops/shared/caveats.h"

namespace mxviz::mxnet_ops {

void note_nan_order(const Expr& data) {
  if (!is_float(data.dtype())) return;
  data.out().caveat(Severity::note, "where the data holds NaN the result may differ, as ONNX gives NaN no order");
}

void note_compensated_sum(const Expr& data) {
  if (!is_float(data.dtype())) return;
  data.out().caveat(Severity::note,
                    "where the data holds an infinity, or its total overflows, MXNet may give NaN and the export an "
                    "infinity");
}

void note_unscaled_powers(const Expr& data) {
  if (is_float(data.dtype())) {
    data.out().caveat(Severity::note,
                      "the export is infinite or 0 where the powers of the elements are too large or too small for "
                      "the dtype, as the square of 1e25 is for float32; MXNet scales them first");
  } else {
    data.out().caveat(Severity::warning,
                      "the export gives the true norm of integers, which MXNet may not: it rounds at each step");
  }
}

void note_integer_total(const Expr& data) {
  if (!is_integer(data.dtype())) return;
  data.out().caveat(Severity::note,
                    "ONNX Runtime adds and multiplies these integers as float64: a total above 2^53 is rounded, and "
                    "one that overflows does not wrap around as in MXNet");
}

void note_integers_rounded_by_mxnet(const Expr& data) {
  if (data.dtype() != DType::int64) return;
  data.out().caveat(Severity::note, "the export is exact for integers above 2^53, which MXNet rounds here");
}

}  // namespace mxviz::mxnet_ops
