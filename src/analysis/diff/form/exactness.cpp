#include "analysis/diff/form/exactness.h"

#include <algorithm>
#include <set>

#include "analysis/diff/form/prune.h"

namespace mxviz::diff {
namespace {

// What an operator does to a small error in an operand.
enum class ErrorResponse : uint8_t {
  absorbs,   // it rounds by as much itself: Conv, Tanh
  hands_on,  // the result has about the same error: Add, Slice
  may_grow,  // Floor, Log, Sin of a large number, and all that is not known to be one of the others
};

bool rounds_sums(const Term& term) {
  static const std::set<std::string_view> kOps = {"MatMul", "Gemm", "Conv", "ConvTranspose", kDense,
                                                  "RNN",    "GRU",  "LSTM", "AveragePool",   "ReduceMean"};
  return kOps.contains(term.op);
}

ErrorResponse error_response(const Term& term, size_t place) {
  static const std::set<std::string_view> kSmooth = {kOutput, "Sigmoid", "Tanh",     "Erf",      "Exp",
                                                     "Elu",   "Selu",    "Celu",     "Softplus", "LRN",
                                                     "Atan",  "Asinh",   "Softsign", "Softmax",  "LogSoftmax"};
  static const std::set<std::string_view> kLinear = {kAffine,   "Add",       "Sub",       "Mul",       "Max",
                                                     "Min",     "Clip",      "PRelu",     "Abs",       "Where",
                                                     "MaxPool", "ReduceMax", "ReduceMin", "ReduceSum", "Resize"};
  if (rounds_sums(term) || kSmooth.contains(term.op)) return ErrorResponse::absorbs;

  // The second operand is an index or a divisor.
  if (term.op == "Gather" || term.op == "Div") return place == 0 ? ErrorResponse::hands_on : ErrorResponse::may_grow;

  const bool is_linear = term.only_moves() || (term.understood && kLinear.contains(term.op));
  return is_linear ? ErrorResponse::hands_on : ErrorResponse::may_grow;
}

// Whether all its elements carry the rounding error of a sum, given the terms before it that do.
// An operator that jumps, clips or flattens out gives exact numbers again: Floor, Relu at 0, Sigmoid at 1.
bool carries_rounding_error(const Term& term, const std::vector<bool>& has_error) {
  static const std::set<std::string_view> kCompute = {kAffine, "Add", "Sub",   "Mul",  "Div",      "Pow",
                                                      "Log",   "Abs", "PRelu", "Sqrt", "ReduceSum"};
  static const std::set<std::string_view> kChoose = {"Transpose", "Slice",   "Concat",    "Expand",    kMoves,  "Max",
                                                     "Min",       "MaxPool", "ReduceMax", "ReduceMin", "Resize"};
  if (rounds_sums(term)) return true;

  const auto brings_error = [&](const Operand& x) { return x.present() && has_error[x.term]; };
  if (kCompute.contains(term.op)) return std::ranges::any_of(term.operands, brings_error);
  if (kChoose.contains(term.op)) return std::ranges::all_of(term.operands, brings_error);
  return term.op == "Gather" && term.understood && brings_error(term.operands[0]);
}

std::vector<bool> terms_with_rounding_error(const Form& form) {
  std::vector<bool> has_error(form.terms.size());
  for (TermId id = 0; id < has_error.size(); ++id) has_error[id] = carries_rounding_error(form[id], has_error);
  return has_error;
}

// By term: a small error in its result may grow in a reader, or further on. That is so for x in Floor(x + y).
std::vector<bool> terms_whose_error_may_grow(const Form& form, bool is_body) {
  const std::vector<uint32_t> readers = count_readers(form);
  std::vector<bool> may_grow(form.terms.size());
  // From the outputs back, so that each term is visited after its readers.
  for (size_t count = form.terms.size(); count > 0; --count) {
    const size_t id = count - 1;
    if (readers[id] == 0) continue;

    const Term& term = form.terms[id];
    for (size_t place = 0; place < term.operands.size(); ++place) {
      const Operand& operand = term.operands[place];
      if (!operand.present()) continue;

      const ErrorResponse response = error_response(term, place);
      const bool grows_later = response == ErrorResponse::hands_on && may_grow[id];
      const bool leaves_body = is_body && term.op == kOutput;
      if (response == ErrorResponse::may_grow || grows_later || leaves_body) may_grow[operand.term] = true;
    }
  }
  return may_grow;
}

// One that is compared, as in x > 0.5, or whose error may grow in another way, as in Pow(x, 3).
bool has_sensitive_constant(const Form& form, const Term& term) {
  if (term.op == "Max" || term.op == "Min") return true;

  for (size_t place = 0; place < term.operands.size(); ++place) {
    const Operand& operand = term.operands[place];
    const bool is_constant = operand.present() && !form.is_data(operand);
    if (is_constant && error_response(term, place) == ErrorResponse::may_grow) return true;
  }
  return false;
}

}  // namespace

void mark_exact_terms(Form& form, bool is_body) {
  const std::vector<bool> has_rounding_error = terms_with_rounding_error(form);
  const std::vector<bool> error_may_grow = terms_whose_error_may_grow(form, is_body);
  for (size_t id = 0; id < form.terms.size(); ++id) {
    Term& term = form.terms[id];
    const bool must_stay_exact = error_may_grow[id] && !has_rounding_error[id];
    term.is_exact = must_stay_exact || has_sensitive_constant(form, term);
    if (term.is_exact) term.affine.tolerance = 0;
  }
}

}  // namespace mxviz::diff
