#include "base/graph/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>
#include <type_traits>

#include "base/diag/finding.h"

namespace mxviz {
namespace {

static_assert(std::endian::native == std::endian::little, "weights are used as they lie in their files");

constexpr size_t kPieceBytes = size_t{8} << 20;  // how much of a large array is in memory while it is read once

// A 16-bit float with this many bits of fraction: 10 in float16, 7 in bfloat16.
template <int kFractionBits>
struct ShortFloat {
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  static constexpr unsigned kSign = 0x8000, kInfinity = ((2 * kBias) + 1) << kFractionBits;
  uint16_t bits;

  static ShortFloat nearest(double number) {
    const unsigned sign = std::signbit(number) ? kSign : 0;
    if (std::isnan(number)) return {static_cast<uint16_t>(kInfinity | 1U << (kFractionBits - 1))};
    const double magnitude = std::min(std::abs(number), std::ldexp(1.0, kBias + 1));
    const int exponent = std::max(magnitude == 0 ? 1 - kBias : std::ilogb(magnitude), 1 - kBias);
    // The leading 1 of the significand carries into the exponent field, as does rounding up.
    const auto significand = static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, kFractionBits - exponent)));
    return {
        static_cast<uint16_t>(sign | ((static_cast<unsigned>(exponent + kBias - 1) << kFractionBits) + significand))};
  }

  double value() const {
    const uint64_t magnitude = bits & ~kSign;
    // Laid into a double's fields, it is right but for the bias.
    constexpr auto kRebias = std::bit_cast<double>(uint64_t{1023 + 1023 - kBias} << 52);
    auto number = std::bit_cast<double>(magnitude << (52 - kFractionBits)) * kRebias;
    if (magnitude == kInfinity) number = std::numeric_limits<double>::infinity();
    if (magnitude > kInfinity) number = std::numeric_limits<double>::quiet_NaN();
    return bits & kSign ? -number : number;
  }
};

struct Truth {
  uint8_t byte;

  static Truth nearest(double number) { return {static_cast<uint8_t>(number != 0)}; }
  double value() const { return byte != 0 ? 1 : 0; }
};

template <typename Visitor>
void visit_element_type(DType dtype, Visitor visitor) {
  switch (dtype) {
    case DType::float32:
      return visitor(float{});
    case DType::float64:
      return visitor(double{});
    case DType::float16:
      return visitor(ShortFloat<10>{});
    case DType::bfloat16:
      return visitor(ShortFloat<7>{});
    case DType::boolean:
      return visitor(Truth{});
    case DType::int8:
      return visitor(int8_t{});
    case DType::int16:
      return visitor(int16_t{});
    case DType::int32:
      return visitor(int32_t{});
    case DType::int64:
      return visitor(int64_t{});
    case DType::uint8:
      return visitor(uint8_t{});
    case DType::uint16:
      return visitor(uint16_t{});
    case DType::uint32:
      return visitor(uint32_t{});
    case DType::uint64:
      return visitor(uint64_t{});
  }
}

template <typename To, typename From>
To convert(From from) {
  if constexpr (std::is_class_v<From>) {
    return convert<To>(from.value());
  } else if constexpr (std::is_class_v<To>) {
    return To::nearest(static_cast<double>(from));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(from)) return 0;
    if (from <= static_cast<From>(Limits::min())) return Limits::min();
    return from >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(from);
  } else {
    return static_cast<To>(from);
  }
}

template <typename From>
Array::Bytes encode(DType dtype, std::span<const From> values) {
  Array::Bytes bytes(values.size() * size_of(dtype));
  visit_element_type(dtype, [&]<typename Element>(Element element) {
    for (size_t i = 0; i < values.size(); ++i) {
      element = convert<Element>(values[i]);
      std::memcpy(bytes.data() + (i * sizeof element), &element, sizeof element);
    }
  });
  return bytes;
}

void require_elements(const Array& array, size_t first, size_t count) {
  if (first <= array.size() && count <= array.size() - first) return;
  throw Fault("shape", fmt::format("a constant of shape {} has too few elements", array.shape().str()));
}

template <typename To>
void decode(const Array& array, size_t first, std::span<To> into) {
  require_elements(array, first, into.size());
  const std::byte* source = array.bytes().data() + (first * size_of(array.dtype()));
  visit_element_type(array.dtype(), [&]<typename Element>(Element element) {
    for (size_t i = 0; i < into.size(); ++i) {
      std::memcpy(&element, source + (i * sizeof element), sizeof element);
      into[i] = convert<To>(element);
    }
  });
}

size_t count_elements(DType dtype, const Ints& dims) {
  const Shape shape(dims);
  if (std::ranges::any_of(dims, [](int64_t size) { return size < 0; })) {
    throw Fault("shape", fmt::format("a constant cannot have the shape {}", shape.str()));
  }
  const Dim bytes = shape.elements() * static_cast<int64_t>(size_of(dtype));
  return static_cast<size_t>(bytes.number()) / size_of(dtype);
}

void require_bytes(const Array& array, size_t count) {
  if (count == array.byte_size()) return;
  throw Fault("shape", fmt::format("a {} constant of shape {} needs {} bytes, not {}", name_of(array.dtype()),
                                   array.shape().str(), array.byte_size(), count));
}

}  // namespace

struct Array::Storage {
  std::span<const std::byte> bytes;
  Bytes owned;
  std::shared_ptr<const void> owner;
  PageRelease release;
  std::function<Bytes()> make;
  std::mutex making;

  void release_pages(std::span<const std::byte> part) const {
    if (release) release(part);
  }
};

Array::Array(DType dtype, Ints dims, std::shared_ptr<Storage> storage)
    : dtype_(dtype), dims_(std::move(dims)), size_(count_elements(dtype, dims_)), storage_(std::move(storage)) {}

Array::Array(DType dtype, Ints dims, Bytes bytes) : Array(dtype, std::move(dims), std::make_shared<Storage>()) {
  require_bytes(*this, bytes.size());
  storage_->owned = std::move(bytes);
  storage_->bytes = storage_->owned;
}

Array::Array(DType dtype, Ints dims, std::span<const std::byte> bytes, std::shared_ptr<const void> owner,
             PageRelease release)
    : Array(dtype, std::move(dims), std::make_shared<Storage>()) {
  require_bytes(*this, bytes.size());
  storage_->bytes = bytes;
  storage_->owner = std::move(owner);
  storage_->release = std::move(release);
}

Array Array::deferred(DType dtype, Ints dims, std::function<Bytes()> make) {
  Array array(dtype, std::move(dims), std::make_shared<Storage>());
  array.storage_->make = std::move(make);
  return array;
}

Array Array::of_numbers(DType dtype, Ints dims, std::span<const double> values) {
  return {dtype, std::move(dims), encode(dtype, values)};
}

Array Array::of_integers(DType dtype, Ints dims, std::span<const int64_t> values) {
  return {dtype, std::move(dims), encode(dtype, values)};
}

std::span<const std::byte> Array::bytes() const {
  const std::scoped_lock lock(storage_->making);
  if (storage_->make) {
    storage_->owned = storage_->make();
    require_bytes(*this, storage_->owned.size());
    storage_->bytes = storage_->owned;
    storage_->make = nullptr;
  }
  return storage_->bytes;
}

double Array::number(size_t index) const {
  double value = 0;
  read(index, {&value, 1});
  return value;
}

int64_t Array::integer(size_t index) const {
  int64_t value = 0;
  decode(*this, index, std::span(&value, 1));
  return value;
}

void Array::read(size_t first, std::span<double> into) const { decode(*this, first, into); }

std::vector<double> Array::numbers() const {
  std::vector<double> values(size_);
  read(0, values);
  return values;
}

Ints Array::integers() const {
  Ints values(size_);
  decode(*this, 0, std::span(values));
  return values;
}

Array Array::reshaped(Ints dims) const {
  Array array(dtype_, std::move(dims), storage_);
  require_bytes(array, byte_size());
  return array;
}

Array Array::part(size_t first, Ints dims) const {
  const size_t count = count_elements(dtype_, dims);
  require_elements(*this, first, count);
  const size_t width = size_of(dtype_);
  return {dtype_, std::move(dims), bytes().subspan(first * width, count * width), storage_, storage_->release};
}

void Array::for_each_piece(const std::function<void(const Array&)>& visit) const {
  const size_t piece_size = kPieceBytes / size_of(dtype_);
  const Array whole = transient();
  for (size_t first = 0; first < size_; first += piece_size) {
    const auto count = static_cast<int64_t>(std::min(piece_size, size_ - first));
    const Array piece = whole.part(first, {count});
    visit(piece);
    piece.release_pages();
  }
}

void Array::release_pages() const { storage_->release_pages(storage_->bytes); }

Array Array::transient() const {
  const std::scoped_lock lock(storage_->making);
  return storage_->make ? deferred(dtype_, dims_, storage_->make) : *this;
}

bool Array::operator==(const Array& other) const {
  if (dtype_ != other.dtype_ || dims_ != other.dims_) return false;
  if (storage_ == other.storage_) return true;

  for (size_t first = 0; first < byte_size(); first += kPieceBytes) {
    const size_t count = std::min(kPieceBytes, byte_size() - first);
    const std::span<const std::byte> ours = bytes().subspan(first, count);
    const std::span<const std::byte> theirs = other.bytes().subspan(first, count);
    if (std::memcmp(ours.data(), theirs.data(), count) != 0) return false;
    storage_->release_pages(ours);
    other.storage_->release_pages(theirs);
  }
  return true;
}

}  // namespace mxviz
