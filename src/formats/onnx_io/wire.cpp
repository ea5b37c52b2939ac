#include "formats/onnx_io/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

namespace mxviz::onnx_io {

bool for_each_field(std::string_view message, const std::function<void(const WireField&)>& visit) {
  using Format = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(message.data()),
                                                static_cast<int>(message.size()));
  const auto position = [&] { return static_cast<size_t>(stream.CurrentPosition()); };
  while (position() < message.size()) {
    const size_t begin = position();
    const uint32_t tag = stream.ReadTag();
    int length = 0;
    const bool is_whole = Format::GetTagWireType(tag) == Format::WIRETYPE_LENGTH_DELIMITED
                              ? stream.ReadVarintSizeAsInt(&length) && stream.Skip(length)
                              : Format::SkipField(&stream, tag);
    if (!is_whole) return false;
    visit({.number = Format::GetTagFieldNumber(tag),
           .whole = message.substr(begin, position() - begin),
           .payload = message.substr(position() - length, length)});
  }
  return true;
}

}  // namespace mxviz::onnx_io
