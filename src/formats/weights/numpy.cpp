// NumPy's npy and npz, with MXNet's additions: bfloat16, and sparse arrays as folders.
#include <algorithm>
#include <charconv>
#include <map>

#include "base/io/archive.h"
#include "base/io/limits.h"
#include "formats/weights/cursor.h"
#include "formats/weights/formats.h"

namespace mxviz::weights {
namespace {

// What follows `'key':` in the header, which is a Python dict.
std::string_view header_value(std::string_view header, std::string_view key) {
  const size_t at = header.find(fmt::format("'{}':", key));
  const size_t begin = at == std::string_view::npos ? at : header.find_first_not_of(' ', at + key.size() + 3);
  if (begin == std::string_view::npos) malformed("an npy header has no '{}'", key);
  return header.substr(begin);
}

DType npy_dtype(std::string_view descr) {
  if (descr.starts_with("[('bfloat16'")) return DType::bfloat16;
  descr = descr.substr(0, descr.find(','));
  static const std::map<std::string_view, DType> kByKindAndWidth = {
      {"f2'", DType::float16}, {"f4'", DType::float32}, {"f8'", DType::float64}, {"i1'", DType::int8},
      {"i2'", DType::int16},   {"i4'", DType::int32},   {"i8'", DType::int64},   {"u1'", DType::uint8},
      {"u2'", DType::uint16},  {"u4'", DType::uint32},  {"u8'", DType::uint64},  {"b1'", DType::boolean}};
  const auto found = kByKindAndWidth.find(descr.substr(std::min<size_t>(2, descr.size()), 3));
  if (found != kByKindAndWidth.end()) return found->second;
  throw Fault("bad-weights", fmt::format("MXNet has no dtype like NumPy's {}", descr.substr(0, 20)),
              "save plain arrays of numbers, as numpy.savez(file, **arrays) does");
}

Ints npy_dims(std::string_view tuple) {
  if (!tuple.starts_with('(') || tuple.find(')') == std::string_view::npos) malformed("an npy shape is not a tuple");
  tuple = tuple.substr(1, tuple.find(')') - 1);
  Ints dims;
  for (size_t at = 0; (at = tuple.find_first_not_of(", L", at)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(tuple.data() + at, tuple.data() + tuple.size(), dims.emplace_back());
    if (error != std::errc() || dims.size() > limits::kRank) malformed("an npy shape cannot be read");
    at = end - tuple.data();
  }
  return dims;
}

Array::Bytes in_native_layout(const Array& raw, bool is_column_major, bool is_big_endian) {
  const size_t width = size_of(raw.dtype());
  const std::span<const std::byte> from = raw.bytes();
  Array::Bytes bytes(from.size());
  for (size_t i = 0; i < raw.size(); ++i) {
    size_t position = i;
    if (is_column_major) {
      position = 0;
      for (size_t rest = i; const int64_t dim : raw.dims()) {
        position = (position * dim) + (rest % dim);
        rest /= dim;
      }
    }
    const std::span to = std::span(bytes).subspan(position * width, width);
    std::ranges::copy(from.subspan(i * width, width), to.begin());
    if (is_big_endian) std::ranges::reverse(to);
  }
  raw.release_pages();
  return bytes;
}

using MembersByName = std::map<std::string, const io::Member*>;

// The members of `folder` that make up a sparse array. MXNet writes a broken header for `format`, so it is not read.
Entry read_sparse_folder(const MembersByName& members, const std::string& folder) {
  const auto part = [&](std::string_view name) {
    const auto found = members.find(fmt::format("{}/{}{}", folder, name, kNpySuffix));
    if (found == members.end()) malformed("the sparse array '{}' has no '{}'", folder, name);
    return read_npy(found->second->open());
  };
  const Array shape = part("shape");
  if (shape.size() > limits::kRank) malformed("the sparse array '{}' claims {} dimensions", folder, shape.size());
  if (!members.contains(folder + "/indptr.npy"))
    return row_sparse_entry(shape.integers(), part("data"), part("indices"));
  return csr_entry(shape.integers(), part("data"), part("indptr"), part("indices"));
}

}  // namespace

Array read_npy(const io::Input& input) {
  Cursor cursor(input);
  if (cursor.take(kNpyMagic.size()) != kNpyMagic) malformed("'{}' is not an npy file", input.name);
  const bool has_short_header = cursor.take(2).front() == 1;
  const std::string_view header = cursor.take(has_short_header ? cursor.number<uint16_t>() : cursor.number<uint32_t>());
  const std::string_view descr = header_value(header, "descr");
  const DType dtype = npy_dtype(descr);
  Array raw = cursor.array(dtype, npy_dims(header_value(header, "shape")));
  const bool is_column_major = header_value(header, "fortran_order").starts_with("True");
  const bool is_big_endian = descr.starts_with("'>");
  if (!is_column_major && !is_big_endian) return raw;
  return Array::deferred(dtype, raw.dims(), [=] { return in_native_layout(raw, is_column_major, is_big_endian); });
}

Entries read_npz(const io::Input& input) {
  // Comparing checksums would read every array, needed or not.
  const std::vector<io::Member> members =
      io::list_archive(input, [](const io::Member&) { return true; }, io::Checksums::skip);
  MembersByName by_name;
  for (const io::Member& member : members) by_name[member.name] = &member;
  Entries entries;
  for (const io::Member& member : members) {
    if (!member.name.ends_with(kNpySuffix)) malformed("'{}' in it is not an npy file", member.name);
    const std::filesystem::path path = member.name;
    const std::string folder = path.parent_path();
    if (!by_name.contains(folder + "/format.npy")) {
      entries.push_back(
          {.name = member.name.substr(0, member.name.size() - kNpySuffix.size()), .array = read_npy(member.open())});
    } else if (path.stem() == "format") {
      entries.push_back(read_sparse_folder(by_name, folder));
      entries.back().name = folder;
    }
  }
  return entries;
}

}  // namespace mxviz::weights
