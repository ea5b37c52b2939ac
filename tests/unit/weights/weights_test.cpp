#include "formats/weights/weights.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/diag/finding.h"
#include "formats/weights/formats.h"

namespace mxviz::weights {
namespace {

io::Input generation(const std::string& name) { return io::open_input("tests/cli/data/generations/mxnet-" + name); }

Array integers(const Ints& dims, const Ints& values) { return Array::of_integers(DType::int64, dims, values); }

TEST(Weights, DenseArraysAreNotCopied) {
  for (const char* name : {"1.9.1-checkpoint-0000.params", "2.0.0b1-savez.npz", "2.0.0b1-single-array.npy"}) {
    const io::Input input = generation(name);
    for (const Entry& entry : read_weights(input)) {
      EXPECT_GT(entry.array->bytes().data(), input.bytes().data()) << name;
      EXPECT_LE(&entry.array->bytes().back(), &input.bytes().back()) << name;
    }
  }
}

TEST(Weights, SparseValuesLandInTheirPlaces) {
  EXPECT_EQ(row_sparse_entry({3, 2}, integers({2, 2}, {1, 2, 3, 4}), integers({2}, {0, 2})).array->integers(),
            (Ints{1, 2, 0, 0, 3, 4}));
  EXPECT_EQ(csr_entry({3, 2}, integers({3}, {1, 2, 3}), integers({4}, {0, 1, 1, 3}), integers({3}, {1, 0, 1}))
                .array->integers(),
            (Ints{0, 1, 0, 0, 2, 3}));
}

TEST(Weights, BothSparseFormatsAgree) {
  const Entries list = read_weights(generation("2.0.0b1-sparse.params"));
  const Entries npz = read_weights(generation("2.0.0b1-sparse.npz"));
  ASSERT_EQ(npz.size(), 2);
  for (size_t i = 0; i < npz.size(); ++i) EXPECT_EQ(npz[i].array, list[i].array);
}

TEST(Weights, ColumnMajorBigEndianNpyIsRearranged) {
  const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
  const std::string file = std::string(kNpyMagic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
                           std::string{0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6};
  EXPECT_EQ(read_npy(io::Input::of("npy", file)).integers(), (Ints{1, 2, 3, 4, 5, 6}));
}

TEST(Weights, ADamagedFileIsReadOrRefused) {
  std::mt19937 random(1);
  size_t refused = 0;
  for (const char* name : {"0.9.5-checkpoint-0000.params", "1.9.1-sparse.params", "2.0.0b1-single-array.npy"}) {
    const io::Input input = generation(name);
    for (int trial = 0; trial < 500; ++trial) {
      std::string damaged(input.text);
      damaged[random() % damaged.size()] = static_cast<char>(random());
      try {
        for (const Entry& entry : read_weights(io::Input::of(name, damaged))) {
          if (!entry.array || entry.array->size() > 10'000) continue;
          EXPECT_EQ(entry.array->bytes().size(), entry.array->byte_size());
        }
      } catch (const Failure&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace mxviz::weights
