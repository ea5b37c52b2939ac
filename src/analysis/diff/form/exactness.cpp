#include "analysis/diff/form/exactness.h"

#include <set>

namespace mxviz::diff {
namespace {

// What an operator does to a small error in an operand.
enum class ErrorResponse : uint8_t {
  absorbs,   // it rounds by as much itself: Conv, Tanh
  hands_on,  // the result has about the same error: Add, Slice
  may_grow,  // Floor, Log, and all that is not known to be one of the others
};

bool rounds_sums(const Term& term) {
  static const std::set<std::string_view> kOps = {"MatMul", "Gemm", "Conv", "ConvTranspose", kDense,
                                                  "RNN",    "GRU",  "LSTM", "AveragePool",   "ReduceMean"};
  return kOps.contains(term.op);
}

ErrorResponse error_response(const Term& term, size_t place) {
  static const std::set<std::string_view> kSmooth = {kOutput, "Sigmoid", "Tanh",     "Erf",     "Exp",       "Sin",
                                                     "Cos",   "Elu",     "Selu",     "Celu",    "Softplus",  "LRN",
                                                     "Atan",  "Asinh",   "Softsign", "Softmax", "LogSoftmax"};
  static const std::set<std::string_view> kLinear = {kAffine,   "Add",       "Sub",       "Mul",       "Max",
                                                     "Min",     "Clip",      "PRelu",     "Abs",       "Where",
                                                     "MaxPool", "ReduceMax", "ReduceMin", "ReduceSum", "Resize"};
  if (rounds_sums(term) || kSmooth.contains(term.op)) return ErrorResponse::absorbs;

  // The second operand is an index or a divisor.
  if (term.op == "Gather" || term.op == "Div") return place == 0 ? ErrorResponse::hands_on : ErrorResponse::may_grow;

  const bool is_linear = term.only_moves() || (term.understood && kLinear.contains(term.op));
  return is_linear ? ErrorResponse::hands_on : ErrorResponse::may_grow;
}

// By term: its elements carry the rounding error of a sum, as those of Relu(Conv(x)) do.
// Those of Sigmoid(Conv(x)) do not, because Sigmoid flattens out at exactly 1.
std::vector<bool> terms_with_rounding_error(const Form& form) {
  std::vector<bool> has_error(form.terms.size());
  for (TermId id = 0; id < has_error.size(); ++id) {
    const Term& term = form[id];
    has_error[id] = rounds_sums(term);

    for (size_t place = 0; place < term.operands.size(); ++place) {
      const Operand& operand = term.operands[place];
      if (!operand.present() || !has_error[operand.term]) continue;
      if (error_response(term, place) != ErrorResponse::absorbs) has_error[id] = true;
    }
  }
  return has_error;
}

}  // namespace

void mark_exact_terms(Form& form) {
  const std::vector<bool> has_rounding_error = terms_with_rounding_error(form);
  std::vector<bool> error_grows_later(form.terms.size());

  // From the outputs back, so that each term is visited after its readers.
  for (size_t count = form.terms.size(); count > 0; --count) {
    const size_t id = count - 1;
    Term& term = form.terms[id];
    const bool compares = term.op == "Max" || term.op == "Min";
    term.is_exact = compares || (error_grows_later[id] && !has_rounding_error[id]);

    for (size_t place = 0; place < term.operands.size(); ++place) {
      const Operand& operand = term.operands[place];
      if (!operand.present()) continue;

      const ErrorResponse response = error_response(term, place);
      const bool grows_here = response == ErrorResponse::may_grow;
      const bool grows_after = response == ErrorResponse::hands_on && error_grows_later[id];
      if (grows_here || grows_after) error_grows_later[operand.term] = true;
      if (grows_here && !form.is_data(operand)) term.is_exact = true;  // the 0.5 in x > 0.5
    }
    if (term.is_exact) term.affine.tolerance = 0;
  }
}

}  // namespace mxviz::diff
