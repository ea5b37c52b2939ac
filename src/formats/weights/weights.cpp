#include "formats/weights/weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/diag/finding.h"
#include "base/io/archive.h"
#include "formats/weights/formats.h"

namespace mxviz::weights {
namespace {

struct Tally {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  double sum = 0;
  size_t nans = 0;
  size_t infinities = 0;

  void add(double value) {
    low = std::min(low, value);  // in this order, both pass over a NaN
    high = std::max(high, value);
    sum += value;
    if (!std::isfinite(value)) ++(std::isnan(value) ? nans : infinities);
  }

  Statistics statistics() const {
    if (low > high) return {.sum = sum, .nans = nans, .infinities = infinities};
    return {.min = low, .max = high, .sum = sum, .nans = nans, .infinities = infinities};
  }
};

Tally with_values(Tally tally, const Array& values) {
  std::array<double, 4096> buffer{};
  for (size_t first = 0; first < values.size(); first += buffer.size()) {
    const std::span numbers(buffer.data(), std::min(buffer.size(), values.size() - first));
    values.read(first, numbers);
    for (const double number : numbers) tally.add(number);
  }
  return tally;
}

}  // namespace

std::string_view name_of(Storage storage) {
  if (storage == Storage::dense) return "default";
  return storage == Storage::csr ? "csr" : "row_sparse";
}

std::string Entry::variable_name() const {
  const std::string whole = name.value_or("");
  return whole.starts_with("arg:") || whole.starts_with("aux:") ? whole.substr(4) : whole;
}

bool is_weights(const io::Input& input) {
  if (!io::is_zip(input.text)) return input.text.starts_with(kListMagic) || input.text.starts_with(kNpyMagic);
  return std::ranges::all_of(io::list_archive(input, [](const io::Member&) { return false; }),
                             [](const io::Member& member) { return member.name.ends_with(kNpySuffix); });
}

Entries read_weights(const io::Input& input) {
  try {
    if (io::is_zip(input.text)) return read_npz(input);
    if (input.text.starts_with(kNpyMagic)) return {{.array = read_npy(input)}};
    return read_ndarray_list(input);
  } catch (const Fault& fault) {
    throw Failure(Failure::Kind::unusable,
                  Finding{.code = "bad-weights",
                          .message = fmt::format("cannot read the weights in '{}': {}", input.name, fault.what()),
                          .help = fault.finding.help.empty() ? "the file may be damaged; copy or download it again"
                                                             : fault.finding.help});
  }
}

Statistics statistics_of(const Entry& entry) {
  if (!entry.array) return {};
  const Array& values = entry.stored ? *entry.stored : *entry.array;
  Tally tally;
  const bool has_unstored_zeros = values.size() < entry.array->size();
  if (has_unstored_zeros) tally.add(0);
  values.for_each_piece([&](const Array& piece) { tally = with_values(tally, piece); });
  return tally.statistics();
}

}  // namespace mxviz::weights
