#include "analysis/infer/visit.h"

#include <algorithm>
#include <utility>

#include "base/diag/limits.h"

namespace mxviz {
namespace {

std::string first_difference(const Shape& known, const Shape& needed) {
  if (known.rank() != needed.rank()) {
    return fmt::format(": {} {} against {}", known.rank(), known.rank() == 1 ? "axis" : "axes", needed.rank());
  }
  int64_t axis = 0;
  while (!surely_different(known[axis], needed[axis])) ++axis;
  return known.rank() == 1 ? ""
                           : fmt::format(": {} against {} on axis {}", known[axis].str(), needed[axis].str(), axis);
}

void require_possible(const Shape& shape) {
  if (std::cmp_greater(shape.rank(), limits::kRank)) {
    throw Fault("shape", fmt::format("a tensor would have {} axes, and the limit is {}", shape.rank(), limits::kRank));
  }
  Dim elements = 1;  // multiplied up only so that an overflow is reported here, once
  for (const Dim& size : shape) {
    if (surely_less(size, 0)) throw Fault("shape", fmt::format("a tensor would have the shape {}", shape.str()));
    if (size.is_number()) elements = elements * size;
  }
}

}  // namespace

Inference::Visit::Visit(Inference& inference, NodeId id)
    : inference_(inference), id_(id), node_(inference.graph_[id]), view_(inference.graph_, *inference.facts_, id) {}

Inference::Visit::~Visit() {
  for (; !undo_.empty(); undo_.pop_back()) {
    inference_.facts_->entry(undo_.back().first) = std::move(undo_.back().second);
  }
}

void Inference::Visit::commit() {
  for (const auto& [tensor, before] : undo_) inference_.wake_neighbours(tensor);
  undo_.clear();
}

TensorRef Inference::Visit::tensor_at(Port port) const {
  return port.is_output ? output_of(id_, port.index) : node_.inputs[port.index];
}

Facts::Entry& Inference::Visit::change(TensorRef tensor) {
  Facts::Entry& entry = inference_.facts_->entry(tensor);
  undo_.emplace_back(tensor, entry);
  return entry;
}

Dim Inference::Visit::merge(const Dim& known, const Dim& stated) {
  if (known.is_unknown()) return stated;
  if (stated.is_unknown() || known == stated) return known;
  const auto [symbolic, other] = known.is_symbolic() ? std::pair(known, stated) : std::pair(stated, known);
  if (other.is_number()) {
    const Dim& earlier = inference_.pinned_.try_emplace(symbolic, other).first->second;
    if (earlier != other)
      fail("the size {} has to be {} here, but {} elsewhere", symbolic.str(), other.str(), earlier.str());
  }
  if (inference_.constrained_.emplace(std::minmax(known.key(), stated.key())).second) {
    inference_.facts_->constraints_.push_back({.node = id_, .left = symbolic, .right = other});
  }
  return stated.is_number() ? stated : known;
}

// A weight that does not fit leaves no doubt about the data, so the rule goes on and later faults are found too.
void Inference::Visit::conflict(Port port, std::string code, std::string_view known, std::string_view needed,
                                std::string_view detail) {
  const std::string& name = inference_.graph_.name_of(tensor_at(port));
  const bool is_weight = !port.is_output && node_.slot(port.index) != Slot::data;
  Fault fault(std::move(code),
              port.is_output ? fmt::format("it gives '{}' as {}, but that has to be {}{}", name, needed, known, detail)
                             : fmt::format("'{}' is {}, but has to be {}{}", name, known, needed, detail));
  if (!is_weight) throw std::move(fault);
  inference_.report(id_, std::move(fault.finding));
}

Shape Inference::Visit::unify(Port port, const Shape& shape) {
  if (!has(port)) return shape;
  const Shape& known = facts(port).shape;
  if (!shape.has_rank() || shape == known) return known;
  if (surely_different(known, shape)) {
    conflict(port, "shape", known.str(), shape.str(), first_difference(known, shape));
    return shape;
  }
  Shape merged = shape;
  for (int64_t axis = 0; known.has_rank() && axis < known.rank(); ++axis)
    merged[axis] = merge(known[axis], shape[axis]);
  if (merged != known) {
    require_possible(merged);
    Facts::Entry& entry = change(tensor_at(port));
    entry.facts.shape = merged;
    entry.shape_source = id_;
  }
  return merged;
}

MaybeDType Inference::Visit::unify(Port port, MaybeDType dtype) {
  if (!has(port)) return dtype;
  const MaybeDType known = facts(port).dtype;
  if (!dtype) return known;
  if (!known) {
    change(tensor_at(port)).facts.dtype = dtype;
  } else if (known != dtype) {
    conflict(port, "dtype", name_of(*known), name_of(*dtype), "");
  }
  return dtype;
}

void Inference::Visit::set_elements(Port port, Dims elements) {
  if (!has(port)) return;
  const std::optional<Dims>& known = facts(port).elements;
  if (known) {
    if (known->size() != elements.size()) return;
    for (size_t i = 0; i < elements.size(); ++i) {
      const Dim& old = (*known)[i];
      if (old.is_number() || (old.is_symbolic() && !elements[i].is_number())) elements[i] = old;
    }
  }
  if (known != elements) change(tensor_at(port)).facts.elements = std::move(elements);
}

Dim Inference::Visit::same(const Dim& a, const Dim& b, std::string_view what) {
  if (surely_different(a, b)) fail("{} does not agree: {} against {}", what, a.str(), b.str());
  return merge(a, b);
}

Dim Inference::Visit::data_dependent(size_t nth) {
  const auto [place, is_new] = inference_.data_dependent_.try_emplace({id_, nth});
  if (is_new) place->second = inference_.fresh_size();
  return place->second;
}

Boundary Inference::Visit::infer_subgraph(size_t subgraph, const Boundary& known) {
  if (subgraph >= node_.subgraphs.size()) throw Fault("wiring", fmt::format("it has no subgraph {}", subgraph));
  return inference_.infer_subgraph(id_, subgraph, known);
}

void Inference::Visit::warn(std::string code, std::string message, std::string help) {
  inference_.report(
      id_,
      {.severity = Severity::warning, .code = std::move(code), .message = std::move(message), .help = std::move(help)});
}

}  // namespace mxviz
