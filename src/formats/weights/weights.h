// Weights files of every MXNet: the NDArray list in all its record versions, npz and npy.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/graph/array.h"
#include "base/io/input.h"

namespace mxviz::weights {

enum class Storage : uint8_t { dense, row_sparse, csr };  // the values are MXNet's codes
std::string_view name_of(Storage storage);                // as MXNet's `stype`

struct Entry {
  std::optional<std::string> name;  // as stored, with any "arg:" or "aux:"
  Storage storage = Storage::dense;
  std::optional<Array> array;   // none for a placeholder; a sparse one is made dense when its bytes are first read
  std::optional<Array> stored;  // of a sparse array: the values that the file holds

  std::string variable_name() const;  // without "arg:" or "aux:"
};
using Entries = std::vector<Entry>;

bool is_weights(const io::Input& input);

// The arrays share the input's bytes. Throws Failure, before allocating, for a file that holds less than it claims.
Entries read_weights(const io::Input& input);

struct Statistics {
  std::optional<double> min, max;  // of the elements that are numbers
  double sum = 0;
  size_t nans = 0, infinities = 0;
};
Statistics statistics_of(const Entry& entry);

}  // namespace mxviz::weights
