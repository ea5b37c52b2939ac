#include "analysis/diff/form/exactness.h"

#include <algorithm>
#include <set>

namespace mxviz::diff {
namespace {

// What an operator does to a small error in an operand.
enum class Response : uint8_t {
  absorbs,   // it rounds by as much itself
  hands_on,  // the result has about the same error
  may_grow,
};

bool rounds_sums(const Term& term) {
  static const std::set<std::string_view> kOps = {"MatMul", "Gemm", "Conv", "ConvTranspose", kDense,
                                                  "RNN",    "GRU",  "LSTM", "AveragePool",   "ReduceMean"};
  return kOps.contains(term.op);
}

Response response_of(const Term& term, size_t place) {
  static const std::set<std::string_view> kGentle = {kOutput, "Sigmoid", "Tanh",     "Erf",     "Exp",       "Sin",
                                                     "Cos",   "Elu",     "Selu",     "Celu",    "Softplus",  "LRN",
                                                     "Atan",  "Asinh",   "Softsign", "Softmax", "LogSoftmax"};
  static const std::set<std::string_view> kLinear = {kAffine,   "Add",       "Sub",       "Mul",       "Max",
                                                     "Min",     "Clip",      "PRelu",     "Abs",       "Where",
                                                     "MaxPool", "ReduceMax", "ReduceMin", "ReduceSum", "Resize"};
  if (rounds_sums(term) || kGentle.contains(term.op)) return Response::absorbs;
  if (term.op == "Gather" || term.op == "Div") return place == 0 ? Response::hands_on : Response::may_grow;
  return term.only_moves() || (term.understood && kLinear.contains(term.op)) ? Response::hands_on : Response::may_grow;
}

// By term: its elements come of sums that were rounded.
std::vector<bool> rounded_terms(const Form& form) {
  std::vector<bool> rounded(form.terms.size());
  for (TermId id = 0; id < rounded.size(); ++id) {
    const Term& term = form[id];
    rounded[id] = rounds_sums(term);
    for (size_t place = 0; place < term.operands.size(); ++place) {
      // A gentle function may flatten out at an exact number, as Sigmoid does at 1.
      const bool keeps_error = term.operands[place].present() && response_of(term, place) != Response::absorbs;
      if (keeps_error && rounded[term.operands[place].term]) rounded[id] = true;
    }
  }
  return rounded;
}

}  // namespace

void mark_exact_terms(Form& form) {
  const std::vector<bool> rounded = rounded_terms(form);
  std::vector<bool> error_may_grow(form.terms.size());
  for (size_t id = form.terms.size(); id-- > 0;) {
    Term& term = form.terms[id];
    term.is_exact = (error_may_grow[id] && !rounded[id]) || term.op == "Max" || term.op == "Min";
    for (size_t place = 0; place < term.operands.size(); ++place) {
      if (!term.operands[place].present()) continue;
      const Response response = response_of(term, place);
      if (response == Response::may_grow && !form.is_data(term.operands[place])) term.is_exact = true;
      if (response == Response::may_grow || (response == Response::hands_on && error_may_grow[id])) {
        error_may_grow[term.operands[place].term] = true;
      }
    }
    if (term.is_exact) term.affine.tolerance = 0;
  }
}

}  // namespace mxviz::diff
