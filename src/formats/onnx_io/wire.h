// Protobuf's wire format, as far as it takes to leave the weights where they are.
#pragma once

#include <functional>
#include <string_view>

namespace mxviz::onnx_io {

struct WireField {
  int number;
  std::string_view whole;    // with its tag
  std::string_view payload;  // empty unless the field has a length
};

// False when the message is malformed or cut short. It must be under 2 GiB.
bool for_each_field(std::string_view message, const std::function<void(const WireField&)>& visit);

}  // namespace mxviz::onnx_io
