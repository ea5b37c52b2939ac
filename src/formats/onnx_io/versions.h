// How the opsets differ, as far as reading and writing share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mxviz::onnx_io {

inline constexpr int64_t kOldestReadOpset = 6;
inline constexpr int64_t kOldestWrittenOpset = 11;
inline constexpr int64_t kDialectOpset = 17;
inline constexpr int64_t kNewestKnownOpset = 29;
constexpr bool has_known_rules(int64_t opset) { return opset >= 1 && opset <= kNewestKnownOpset; }
inline constexpr int64_t kLastTypeCode = 28;  // of that opset

// An attribute that became an input.
struct MovedAttribute {
  enum class Form : uint8_t { int64_list, float32_list, float32_scalar, scalar_like_data };

  std::string_view op, attribute;
  size_t input;
  int64_t since;
  Form form = Form::int64_list;
};

inline constexpr MovedAttribute kMovedAttributes[] = {
    {"Reshape", "shape", 1, 5},
    {"Upsample", "scales", 1, 9, MovedAttribute::Form::float32_list},
    {"Slice", "starts", 1, 10},
    {"Slice", "ends", 2, 10},
    {"Slice", "axes", 3, 10},
    {"TopK", "k", 1, 10},
    {"Clip", "min", 1, 11, MovedAttribute::Form::scalar_like_data},
    {"Clip", "max", 2, 11, MovedAttribute::Form::scalar_like_data},
    {"Pad", "pads", 1, 11},
    {"Pad", "value", 2, 11, MovedAttribute::Form::scalar_like_data},
    {"Dropout", "ratio", 1, 12, MovedAttribute::Form::float32_scalar},
    {"ReduceSum", "axes", 1, 13},
    {"Split", "split", 1, 13},
    {"Squeeze", "axes", 1, 13},
    {"Unsqueeze", "axes", 1, 13},
};

// The other reductions followed ReduceSum only after the dialect's opset.
inline constexpr int64_t kAxesInputOpset = 18;
constexpr bool is_late_reduction(std::string_view op) { return op.starts_with("Reduce") && op != "ReduceSum"; }

// Before this, they merged all axes from `axis` on, which was 1 by default.
inline constexpr int64_t kOneAxisSoftmaxOpset = 13;
constexpr bool is_softmax(std::string_view op) { return op == "Softmax" || op == "LogSoftmax" || op == "Hardmax"; }

// From here on, the experimental operators are gone.
inline constexpr int64_t kNoExperimentsOpset = 10;

// Before this, what Dropout's mask holds outside training was left open, and at first it had the data's type.
inline constexpr int64_t kDefinedMaskOpset = 12;

// Before this, RoiAlign had no coordinate_transformation_mode, and worked as with output_half_pixel.
inline constexpr int64_t kAlignedRoiOpset = 16;

// From here on, Gemm takes more than matrices, and GatherND and ScatterND take int32 indices.
inline constexpr int64_t kLooseOperandsOpset = 29;

}  // namespace mxviz::onnx_io
