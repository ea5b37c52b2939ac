#include <algorithm>
#include <cmath>

#include "analysis/diff/form/normalise.h"

namespace mxviz::diff {
namespace {

constexpr size_t kMostStages = 32;  // each link of a chain has a copy

std::vector<uint32_t> count_readers(const Form& form) {
  std::vector<uint32_t> readers(form.terms.size());
  for (size_t id = form.terms.size(); id-- > 0;) {
    const Term& term = form.terms[id];
    if (term.op == kOutput || term.op == kInput) ++readers[id];
    for (const Operand& operand : term.operands) {
      if (readers[id] > 0 && operand.present()) ++readers[operand.term];
    }
  }
  return readers;
}

// x * 1e30 * 1e-30 is not x: it overflows on the way.
bool has_extreme_factor(const Affine& map) {
  constexpr double kExtreme = 1e15;
  const double size = map.is_uniform() ? std::abs(map.scale[0]) : 1;
  return size > kExtreme || (size > 0 && size < 1 / kExtreme);
}

bool can_take(const Term& first, const Term& next) {
  const Affine& map = next.affine;
  if (!first.is_layer() && first.op != kAffine) return false;
  if (next.is_exact) return false;  // Floor(x + 0.1 - 0.1) is not Floor(x)
  if (first.stages.size() == kMostStages || has_extreme_factor(first.affine) || has_extreme_factor(map)) return false;
  return map.channels == 1 || first.affine.same_channels(map) || (first.op == kAffine && first.affine.channels == 1);
}

// `first` stays as it is for its other readers, so the result does not depend on how many it has.
Term with_map(Term first, const Term& map) {
  first.affine = first.affine.then(map.affine);
  if (first.op == kAffine) {
    first.affine = std::move(first.affine).tidied();
    first.shape = map.shape;
  }
  first.is_exact = false;
  first.range = map.range;
  first.narrowest = map.narrowest;
  first.stages.insert(first.stages.end(), map.stages.begin(), map.stages.end());
  if (std::ranges::count(first.steps, map.steps[0]) == 0) first.steps.push_back(map.steps[0]);
  return first;
}

bool scales_input_channels(const Affine& map, const Term& layer) {
  const Shape& seen = layer.operands[0].shape;
  if (map.shifts() || map.channels == 1) return !map.shifts();
  return layer.op != "ConvTranspose" && seen[1] == static_cast<int64_t>(map.channels) &&
         seen.from(2).elements() == map.inner;
}

// A factor that no layer before it took in goes into the weights of the layer after it.
void take_input_scales(const Form& form, const std::vector<Operand>& scaled, Term& layer) {
  Operand& data = layer.operands[0];
  while (form[data].op == kAffine && layer.input_stages.size() < kMostStages) {
    const Stage& last = form[data].stages.back();
    if (!scales_input_channels(last.affine, layer)) return;
    layer.input_scale = Affine{.scale = layer.input_scale}.then(last.affine).scale;
    layer.input_stages.insert(layer.input_stages.begin(), last);
    layer.steps.push_back(last.node);
    data = scaled[data.term].seen_as(data.shape);
  }
}

// From the outside in, so that each part is copied once however deep it lies.
void flatten_concats(Form& form) {
  std::vector<uint32_t> readers = count_readers(form);
  const auto is_concat = [](const Term& term) { return term.op == "Concat" && term.understood; };
  for (size_t id = form.terms.size(); id-- > 0;) {
    Term& outer = form.terms[id];
    if (readers[id] == 0 || !is_concat(outer)) continue;
    Operands waiting(outer.operands.rbegin(), outer.operands.rend());
    outer.operands.clear();
    while (!waiting.empty()) {
      Operand part = std::move(waiting.back());
      waiting.pop_back();
      const Term& inner = form[part];
      if (!is_concat(inner) || readers[part.term] != 1 || inner.operands[0].shape[0] != part.shape[0]) {
        outer.operands.push_back(std::move(part));
        continue;
      }
      readers[part.term] = 0;
      if (outer.steps.size() < kMostStages)
        outer.steps.insert(outer.steps.end(), inner.steps.begin(), inner.steps.end());
      waiting.insert(waiting.end(), inner.operands.rbegin(), inner.operands.rend());
    }
  }
}

size_t numbers_in(const Term& term) {
  const auto count = [](const Affine& map) { return std::max(map.scale.size(), map.shift.size()); };
  size_t total = count(term.affine) + term.input_scale.size();
  for (const std::vector<Stage>* stages : {&term.stages, &term.input_stages}) {
    for (const Stage& stage : *stages) total += count(stage.affine);
  }
  const auto* positions = find_value<std::vector<double>>(term.attributes, "positions");
  return total + (positions ? positions->size() : 0);
}

void drop_unread(Form& form) {
  const std::vector<uint32_t> readers = count_readers(form);
  std::vector<TermId> new_ids(form.terms.size(), kNoTerm);
  std::vector<Term> kept;
  for (size_t id = 0; id < form.terms.size(); ++id) {
    if (readers[id] == 0) continue;
    new_ids[id] = static_cast<TermId>(kept.size());
    kept.push_back(std::move(form.terms[id]));
    for (Operand& operand : kept.back().operands) {
      if (operand.present()) operand.term = new_ids[operand.term];
    }
  }
  form.terms = std::move(kept);
  for (TermId& output : form.outputs) output = new_ids[output];
  for (Operand& tensor : form.tensors) {
    if (tensor.present()) tensor.term = new_ids[tensor.term];
  }
}

void skip_cancelled(const Form& form, const std::vector<bool>& cancelled, Operands& operands) {
  for (Operand& operand : operands) {
    if (!operand.present() || !cancelled[operand.term]) continue;
    const Operand& before = form[operand].operands[0];
    operand.term = before.term;
    operand.index = before.index;
  }
}

}  // namespace

void fuse(Form& form, limits::Budget& numbers) {
  const std::vector<uint32_t> readers = count_readers(form);
  std::vector<bool> cancelled(form.terms.size());
  std::vector<Operand> mapped(form.terms.size());  // by Affine term: what its last stage reads
  for (size_t id = 0; id < form.terms.size(); ++id) {
    Term& term = form.terms[id];
    if (readers[id] == 0) continue;
    skip_cancelled(form, cancelled, term.operands);
    if (term.is_layer()) {
      take_input_scales(form, mapped, term);
      numbers.spend(numbers_in(term));
    }
    if (term.op != kAffine) continue;
    mapped[id] = term.operands[0];
    if (!can_take(form[term.operands[0]], term)) continue;
    const bool was_neutral = term.affine.is_identity();
    term = with_map(form[term.operands[0]], term);
    numbers.spend(numbers_in(term));
    cancelled[id] = term.op == kAffine && term.affine.cancels() && !was_neutral;
  }
  skip_cancelled(form, cancelled, form.tensors);
  for (const Term& term : form.terms) form.derived += numbers_in(term);
  flatten_concats(form);
  drop_unread(form);
}

}  // namespace mxviz::diff
