#include "picture/tensorboard/events.h"

#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>

#include <array>
#include <bit>
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>
#include <concepts>
#include <filesystem>

#include "base/diag/mention.h"
#include "base/io/output.h"
#include "picture/tensorboard/paths.h"

namespace mxviz::tensorboard {
namespace {

// Where other writers put the time, this has 0, so that the same model gives the same file.
constexpr std::string_view kFileName = "events.out.tfevents.0000000000.mxviz";

// Field numbers of the messages in tensorboard/compat/proto.
constexpr int kEventFileVersion = 3;  // Event
constexpr int kEventGraph = 4;
constexpr int kGraphNode = 1;  // GraphDef
constexpr int kNodeName = 1;   // NodeDef
constexpr int kNodeOp = 2;
constexpr int kNodeInput = 3;
constexpr int kNodeAttribute = 5;
constexpr int kEntryKey = 1;  // an entry of a map
constexpr int kEntryValue = 2;
constexpr int kValueList = 1;  // AttrValue
constexpr int kValueText = 2;
constexpr int kListText = 2;  // AttrValue.ListValue
constexpr int kListShape = 7;
constexpr int kShapeDim = 2;  // TensorShapeProto
constexpr int kShapeUnknownRank = 3;
constexpr int kDimSize = 1;  // TensorShapeProto.Dim

// A protobuf message that is written by field numbers, so that the build needs none of TensorFlow's definitions.
class Message {
 public:
  Message& add(int field, int64_t number) {
    fields_.AddVarint(field, static_cast<uint64_t>(number));
    return *this;
  }
  Message& add(int field, std::string_view text) {
    const std::string bytes(text);  // the one argument that old and new protobuf both take
    fields_.AddLengthDelimited(field, bytes);
    return *this;
  }
  Message& add(int field, const Message& message) { return add(field, message.bytes()); }

  std::string bytes() const {
    std::string encoded;
    const bool fits = fields_.SerializeToString(&encoded);
    if (fits) return encoded;
    throw Failure(Failure::Kind::unusable, Finding{.code = "limit",
                                                   .message = "the graph is too large for an event file",
                                                   .help = mention(option::heads) + " cuts the model"});
  }

 private:
  google::protobuf::UnknownFieldSet fields_;
};

std::string shape_proto(const Shape& shape) {
  Message proto;
  if (!shape.has_rank()) proto.add(kShapeUnknownRank, 1);
  for (const Dim& dim : shape) {
    const int64_t size = dim.maybe_number().value_or(-1);  // -1 is unknown
    proto.add(kShapeDim, Message().add(kDimSize, size));
  }
  return proto.bytes();
}

void add_attribute(Message& node, std::string_view key, const Message& value) {
  node.add(kNodeAttribute, Message().add(kEntryKey, key).add(kEntryValue, value));
}

void add_text_attribute(Message& node, std::string_view key, std::string_view text) {
  add_attribute(node, key, Message().add(kValueText, text));
}

void add_list_attribute(Message& node, std::string_view key, const Message& list) {
  add_attribute(node, key, Message().add(kValueList, list));
}

void describe_outputs(Message& proto, const Analysis& analysis, NodeId id) {
  Message names;
  Message dtypes;
  Message shapes;
  for (uint32_t index = 0; index < analysis.graph[id].outputs.size(); ++index) {
    const TensorFacts& facts = analysis.facts[{id, index}];
    names.add(kListText, analysis.graph.name_of({id, index}));
    dtypes.add(kListText, facts.dtype ? name_of(*facts.dtype) : "?");
    shapes.add(kListShape, shape_proto(facts.shape));
  }

  add_list_attribute(proto, "_output_names", names);
  add_list_attribute(proto, "_output_dtypes", dtypes);
  add_list_attribute(proto, "_output_shapes", shapes);
}

// The node's path for its first output, and "path:2" for its third.
std::string tensor_path(TensorRef tensor, const std::vector<std::string>& paths) {
  if (tensor.index == 0) return paths[tensor.node];
  return fmt::format("{}:{}", paths[tensor.node], tensor.index);
}

std::string node_def(const Analysis& analysis, NodeId id, const std::vector<std::string>& paths) {
  const Node& node = analysis.graph[id];
  Message proto;
  proto.add(kNodeName, paths[id]);
  proto.add(kNodeOp, node.is_variable() ? "null" : plain_name(node.op));
  for (const TensorRef input : node.inputs) {
    if (input.present()) proto.add(kNodeInput, tensor_path(input, paths));
  }

  for (const Attribute& attribute : node.attributes) {
    if (!attribute.is_default) add_text_attribute(proto, plain_name(attribute.name), to_text(attribute.value));
  }
  add_text_attribute(proto, "_name", node.name);
  describe_outputs(proto, analysis, id);
  return proto.bytes();
}

template <std::integral Number>
std::string little_endian(Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(boost::endian::native_to_little(number));
  return {bytes.begin(), bytes.end()};
}

// The bytes, and then their CRC-32C, masked as the TFRecord format wants it.
std::string checksummed(const std::string& bytes) {
  constexpr uint32_t kCastagnoli = 0x1EDC6F41;
  constexpr uint32_t kMask = 0xA282EAD8;
  const auto crc = boost::crc<32, kCastagnoli, UINT32_MAX, UINT32_MAX, true, true>(bytes.data(), bytes.size());
  const uint32_t masked_crc = std::rotr(static_cast<uint32_t>(crc), 15) + kMask;
  return bytes + little_endian(masked_crc);
}

// A record is the length of its payload and then the payload, each with a checksum.
std::string record_of(const Message& event) {
  const std::string payload = event.bytes();
  return checksummed(little_endian<uint64_t>(payload.size())) + checksummed(payload);
}

// Makes the folder, and returns the path of the event file in it.
std::string file_in(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) return folder / kFileName;
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "unwritable",
                        .message = fmt::format("cannot make the folder '{}': {}", folder.string(), error.message()),
                        .help = fmt::format("with {}, {} names a folder", mention(option::write_tensorboard),
                                            mention(option::output))});
}

}  // namespace

std::string event_file(const Analysis& analysis) {
  const std::vector<std::string> paths = node_paths(analysis);
  Message graph;
  for (NodeId id = 0; id < analysis.graph.size(); ++id) graph.add(kGraphNode, node_def(analysis, id, paths));

  const std::string version_record = record_of(Message().add(kEventFileVersion, "brain.Event:2"));
  const std::string graph_record = record_of(Message().add(kEventGraph, graph));
  return version_record + graph_record;
}

std::string write_log(const Analysis& analysis, const std::string& folder) {
  const std::string bytes = event_file(analysis);
  std::string path = folder == "-" ? folder : file_in(folder);
  io::write_file(path, bytes);
  return path;
}

}  // namespace mxviz::tensorboard
