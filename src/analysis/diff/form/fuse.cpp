#include "analysis/diff/form/fuse.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/diff/form/prune.h"

namespace mxviz::diff {
namespace {

// Each term of a chain has a copy of the stages before it, so without a bound a long chain would cost its square.
constexpr size_t kMostStages = 32;

size_t numbers_in(const Affine& map) { return std::max(map.scale.size(), map.shift.size()); }

size_t numbers_in(const Term& term) {
  size_t total = numbers_in(term.affine) + term.input_scale.size();
  for (const Stage& stage : term.stages) total += numbers_in(stage.affine);
  for (const Stage& stage : term.input_stages) total += numbers_in(stage.affine);

  const auto* resize_positions = find_value<std::vector<double>>(term.attributes, "positions");
  if (resize_positions) total += resize_positions->size();
  return total;
}

// x * 1e30 * 1e-30 is not x: it overflows on the way.
bool has_extreme_factor(const Affine& map) {
  constexpr double kExtreme = 1e15;
  if (!map.is_uniform()) return false;

  const double size = std::abs(map.scale[0]);
  return size > kExtreme || (size > 0 && size < 1 / kExtreme);
}

// `next` is an Affine term that reads `first`.
bool can_fuse(const Term& first, const Term& next) {
  if (!first.is_layer() && first.op != kAffine) return false;
  if (next.is_exact) return false;  // Floor(x + 0.1 - 0.1) is not Floor(x)
  if (first.stages.size() == kMostStages) return false;
  if (has_extreme_factor(first.affine) || has_extreme_factor(next.affine)) return false;

  // A layer keeps its output channels, but a map with one channel can take on those of the next.
  const bool first_fits_any_channels = first.op == kAffine && first.affine.channels == 1;
  return next.affine.channels == 1 || first.affine.same_channels(next.affine) || first_fits_any_channels;
}

// Works on a copy of `first`. The original stays for its other readers, so the result does not depend on them.
Term fused_with_map(Term first, const Term& next) {
  first.affine = first.affine.then(next.affine);
  if (first.op == kAffine) {
    first.affine = std::move(first.affine).compacted();
    first.shape = next.shape;
  }
  first.is_exact = false;
  first.range = next.range;
  first.narrowest = next.narrowest;

  first.stages.insert(first.stages.end(), next.stages.begin(), next.stages.end());
  const NodeId step = next.steps[0];
  if (std::ranges::count(first.steps, step) == 0) first.steps.push_back(step);
  return first;
}

// One factor for all elements, or one for each input channel of the layer. A shift cannot go into the weights.
bool only_scales_input_channels(const Affine& map, const Term& layer) {
  if (map.shifts()) return false;
  if (map.channels == 1) return true;
  if (layer.op == "ConvTranspose") return false;

  const Shape& data = layer.operands[0].shape;
  return data[1] == static_cast<int64_t>(map.channels) && data.from(2).elements() == map.inner;
}

class MapFuser {
 public:
  MapFuser(Form& form, limits::Budget& number_budget)
      : form_(form),
        number_budget_(number_budget),
        is_cancelled_(form.terms.size()),
        last_stage_inputs_(form.terms.size()) {}

  void run() {
    const std::vector<uint32_t> readers = count_readers(form_);
    for (TermId id = 0; id < form_.terms.size(); ++id) {
      if (readers[id] == 0) continue;

      Term& term = form_.terms[id];
      skip_cancelled_maps(term.operands);
      if (term.is_layer()) take_input_scales(term);
      if (term.op == kAffine) fuse_with_operand(id);
    }
    skip_cancelled_maps(form_.tensors);
    for (const Term& term : form_.terms) form_.derived += numbers_in(term);
  }

 private:
  // Relu(x * 4 / 4) reads x.
  void skip_cancelled_maps(Operands& operands) const {
    for (Operand& operand : operands) {
      if (!operand.present() || !is_cancelled_[operand.term]) continue;

      const Operand& unmapped = form_[operand].operands[0];
      operand.term = unmapped.term;
      operand.index = unmapped.index;
    }
  }

  // Takes factors off the end of the map before the layer: Conv((x + 1) * 2) reads x + 1, and has the input scale 2.
  // A factor that an earlier layer has taken in stays there.
  void take_input_scales(Term& layer) {
    Operand& data = layer.operands[0];
    while (form_[data].op == kAffine && layer.input_stages.size() < kMostStages) {
      const Stage& last = form_[data].stages.back();
      if (!only_scales_input_channels(last.affine, layer)) break;

      layer.input_scale = Affine{.scale = layer.input_scale}.then(last.affine).scale;
      layer.input_stages.insert(layer.input_stages.begin(), last);
      layer.steps.push_back(last.node);
      data = last_stage_inputs_[data.term].seen_as(data.shape);
    }
    number_budget_.spend(numbers_in(layer));
  }

  void fuse_with_operand(TermId id) {
    Term& term = form_.terms[id];
    const Term& before = form_[term.operands[0]];
    last_stage_inputs_[id] = term.operands[0];
    if (!can_fuse(before, term)) return;

    const bool was_kept_neutral = term.affine.is_identity();  // see Builder's `keep_neutral`
    term = fused_with_map(before, term);
    number_budget_.spend(numbers_in(term));
    is_cancelled_[id] = term.op == kAffine && term.affine.cancels() && !was_kept_neutral;
  }

  Form& form_;
  limits::Budget& number_budget_;
  std::vector<bool> is_cancelled_;  // by term: it is a map whose stages undo each other
  Operands last_stage_inputs_;      // by Affine term: what its last stage reads
};

bool is_concat(const Term& term) { return term.op == "Concat" && term.understood; }

// Replaces each part that is a Concat by its parts, and marks it as unread.
void inline_inner_concats(const Form& form, Term& outer, std::vector<uint32_t>& readers) {
  Operands pending(outer.operands.rbegin(), outer.operands.rend());  // the next part is at the back
  outer.operands.clear();
  while (!pending.empty()) {
    Operand part = std::move(pending.back());
    pending.pop_back();

    // A Concat sees its parts as matrices. Two with the same number of rows join along the same axis.
    const Term& inner = form[part];
    const bool can_inline = is_concat(inner) && readers[part.term] == 1 && inner.operands[0].shape[0] == part.shape[0];
    if (!can_inline) {
      outer.operands.push_back(std::move(part));
      continue;
    }

    readers[part.term] = 0;
    pending.insert(pending.end(), inner.operands.rbegin(), inner.operands.rend());
    if (outer.steps.size() < kMostStages) outer.steps.insert(outer.steps.end(), inner.steps.begin(), inner.steps.end());
  }
}

}  // namespace

void fuse_affine_maps(Form& form, limits::Budget& number_budget) { MapFuser(form, number_budget).run(); }

// From the outside in, so that each part is copied once however deep it lies.
void flatten_concats(Form& form) {
  std::vector<uint32_t> readers = count_readers(form);
  for (size_t count = form.terms.size(); count > 0; --count) {
    const size_t id = count - 1;
    if (readers[id] > 0 && is_concat(form.terms[id])) inline_inner_concats(form, form.terms[id], readers);
  }
}

}  // namespace mxviz::diff
