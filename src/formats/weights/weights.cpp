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
  Statistics result;
  if (!entry.array) return result;
  const Array& values = entry.stored ? *entry.stored : *entry.array;
  const bool has_unstored_zeros = values.size() < entry.array->size();
  double low = has_unstored_zeros ? 0 : std::numeric_limits<double>::infinity();
  double high = has_unstored_zeros ? 0 : -low;
  std::array<double, 4096> buffer{};
  for (size_t first = 0; first < values.size(); first += buffer.size()) {
    const std::span piece(buffer.data(), std::min(buffer.size(), values.size() - first));
    values.read(first, piece);
    for (const double value : piece) {
      low = std::min(low, value);  // in this order, both pass over a NaN
      high = std::max(high, value);
      result.sum += value;
      if (!std::isfinite(value)) ++(std::isnan(value) ? result.nans : result.infinities);
    }
  }
  if (low <= high) {
    result.min = low;
    result.max = high;
  }
  return result;
}

}  // namespace mxviz::weights
