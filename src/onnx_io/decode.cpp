#include "onnx_io/decode.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <onnx/onnx_pb.h>

#include <bit>

#include "diag/limits.h"
#include "onnx_io/external_data.h"
#include "onnx_io/limits.h"
#include "onnx_io/wire.h"
#include "onnx_ops/access.h"

namespace mxviz::onnx_io {
namespace {

using google::protobuf::Arena;
using onnx::TensorProto;

// Two bytes of a file can become hundreds in memory, so the input ends once the messages have outgrown their limit.
class BudgetedStream final : public google::protobuf::io::CopyingInputStream {
 public:
  BudgetedStream(std::string_view bytes, const Arena& arena) : rest_(bytes), arena_(arena) {}

  int Read(void* buffer, int size) override {
    if (arena_.SpaceAllocated() > limits::kOnnxStructureBytes) return -1;
    const size_t count = rest_.copy(static_cast<char*>(buffer), size);
    rest_.remove_prefix(count);
    return static_cast<int>(count);
  }

 private:
  std::string_view rest_;
  const Arena& arena_;
};

// The elements of an initializer, where the file has them as they lie in memory.
struct Payload {
  int field = 0;
  std::string_view bytes;
};

bool is_own_domain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }
std::string qualified(const std::string& domain, const std::string& op) {
  return is_own_domain(domain) ? op : domain + "." + op;
}

template <typename Values>
Array::Bytes low_bytes(const Values& values, size_t width) {
  static_assert(std::endian::native == std::endian::little);
  Array::Bytes bytes;
  for (const auto& value : values) {
    const auto* first = reinterpret_cast<const std::byte*>(&value);
    bytes.insert(bytes.end(), first, first + width);
  }
  return bytes;
}

Array::Bytes stored_bytes(const TensorProto& proto, DType dtype) {
  const size_t width = size_of(dtype);
  if (proto.has_raw_data()) {
    const auto raw = std::as_bytes(std::span(proto.raw_data()));
    return {raw.begin(), raw.end()};
  }
  switch (dtype) {
    case DType::float32:
      return low_bytes(proto.float_data(), width);
    case DType::float64:
      return low_bytes(proto.double_data(), width);
    case DType::int64:
      return low_bytes(proto.int64_data(), width);
    case DType::uint32:
    case DType::uint64:
      return low_bytes(proto.uint64_data(), width);
    default:
      return low_bytes(proto.int32_data(), width);
  }
}

FileValue decode_value(const onnx::ValueInfoProto& proto) {
  const onnx::TypeProto::Tensor& type = proto.type().tensor_type();
  FileValue value{.name = proto.name(), .dtype = onnx_ops::dtype_of_onnx_code(type.elem_type())};
  value.is_foreign = proto.type().has_tensor_type() ? !value.dtype && type.elem_type() != TensorProto::UNDEFINED
                                                    : proto.type().ByteSizeLong() > 0;
  if (!type.has_shape()) return value;
  limits::enforce(type.shape().dim_size(), limits::kRank, "axes in one tensor");
  Dims dims;
  for (const auto& size : type.shape().dim()) {
    if (size.has_dim_value() && size.dim_value() >= 0) {
      dims.emplace_back(size.dim_value());
    } else {
      dims.push_back(size.dim_param().empty() || size.dim_param() == "?" ? Dim() : Dim::named(size.dim_param()));
    }
  }
  value.shape = std::move(dims);
  return value;
}

class Decoder {
 public:
  Decoder(const io::Input& input, Findings& findings) : input_(input), findings_(findings), external_(input) {}

  Document run() {
    limits::enforce(input_.text.size(), limits::kOnnxBytes, "bytes in an ONNX file");
    std::string head;
    std::string skeleton;
    split(input_.text, [&](const WireField& field) {
      if (field.number == onnx::ModelProto::kGraphFieldNumber) {
        split(field.payload, [&](const WireField& part) { take_graph_field(part, skeleton); });
      } else {
        entries_.spend();
        head += field.whole;
      }
    });
    const auto& model = parse<onnx::ModelProto>(head);
    const auto& graph = parse<onnx::GraphProto>(skeleton);
    if (graph.output_size() == 0) refuse("it has no graph with outputs");

    Document document{.graph = decode_graph(graph, 0)};
    for (const auto& [proto, payload] : initializers_) {
      document.graph.initializers.push_back({.name = proto->name(), .value = decode_tensor(*proto, payload)});
    }
    for (const auto& stamp : model.opset_import()) {
      if (is_own_domain(stamp.domain())) document.opset = stamp.version();
    }
    add_functions(document, model);
    return document;
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    throw Failure(Failure::Kind::unusable,
                  Finding{.code = "not-a-model",
                          .message = fmt::format("'{}' starts like an ONNX file, but {}", input_.name, reason),
                          .help = "fetch or export it again"});
  }

  void split(std::string_view message, const std::function<void(const WireField&)>& visit) const {
    if (!for_each_field(message, visit)) refuse("it is cut short or damaged");
  }

  template <typename Message>
  const Message& parse(std::string_view bytes) {
    auto* message = static_cast<Message*>(Message::default_instance().New(&arena_));
    BudgetedStream source(bytes, arena_);
    google::protobuf::io::CopyingInputStreamAdaptor stream(&source);
    const bool parsed = message->ParseFromZeroCopyStream(&stream);
    limits::enforce(arena_.SpaceAllocated(), limits::kOnnxStructureBytes,
                    "bytes of memory for an ONNX file's structure");
    if (!parsed) refuse("it is damaged, or nested too deeply");
    return *message;
  }

  void take_graph_field(const WireField& field, std::string& skeleton) {
    entries_.spend();
    if (field.number == onnx::GraphProto::kNodeFieldNumber) outer_nodes_.spend();
    if (field.number != onnx::GraphProto::kInitializerFieldNumber) {
      skeleton += field.whole;
      return;
    }
    outer_nodes_.spend();
    std::string rest;
    Payload payload;
    size_t payloads = 0;
    split(field.payload, [&](const WireField& part) {
      if (part.number != TensorProto::kRawDataFieldNumber && part.number != TensorProto::kFloatDataFieldNumber) {
        rest += part.whole;
        return;
      }
      payload = {.field = part.number, .bytes = part.payload};
      ++payloads;
    });
    const bool stays = payloads == 1 && !payload.bytes.empty();
    initializers_.emplace_back(&parse<TensorProto>(stays ? rest : field.payload), stays ? payload : Payload());
  }

  std::optional<Array> decode_tensor(const TensorProto& proto, const Payload& payload = {}) {
    const MaybeDType dtype = onnx_ops::dtype_of_onnx_code(proto.data_type());
    if (!dtype) return std::nullopt;
    limits::enforce(proto.dims_size(), limits::kRank, "axes in one tensor");
    const Ints dims(proto.dims().begin(), proto.dims().end());
    try {
      if (proto.data_location() == TensorProto::EXTERNAL) {
        std::map<std::string, std::string> entries;
        for (const auto& entry : proto.external_data()) entries[entry.key()] = entry.value();
        const Dim size = Shape(dims).elements() * static_cast<int64_t>(size_of(*dtype));
        const io::Input part = external_.read(entries, size.number());
        return Array(*dtype, dims, part.bytes(), part.owner);
      }
      if (payload.field == TensorProto::kRawDataFieldNumber || (payload.field != 0 && dtype == DType::float32)) {
        return Array(*dtype, dims, std::as_bytes(std::span(payload.bytes)), input_.owner);
      }
      return Array(*dtype, dims, stored_bytes(proto, *dtype));
    } catch (const Fault& fault) {
      findings_.push_back({.code = "bad-tensor",
                           .message = fmt::format("the tensor '{}' is damaged: {}", proto.name(), fault.what()),
                           .help = "export the model again"});
      return std::nullopt;
    }
  }

  std::optional<AttributeValue> decode_attribute(const onnx::AttributeProto& proto) {
    switch (proto.type()) {
      case onnx::AttributeProto::STRING:
        return proto.s();
      case onnx::AttributeProto::INT:
        return proto.i();
      case onnx::AttributeProto::FLOAT:
        return static_cast<double>(proto.f());
      case onnx::AttributeProto::INTS:
        return Ints(proto.ints().begin(), proto.ints().end());
      case onnx::AttributeProto::FLOATS:
        return std::vector<double>(proto.floats().begin(), proto.floats().end());
      case onnx::AttributeProto::STRINGS:
        return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
      case onnx::AttributeProto::TENSOR:
        return decode_tensor(proto.t());
      default:
        return std::nullopt;
    }
  }

  FileNode decode_node(const onnx::NodeProto& proto, size_t depth) {
    nodes_.spend();
    limits::enforce(std::max(proto.input_size(), proto.output_size()), limits::kPortsPerNode, "ports on one node");
    limits::enforce(proto.attribute_size(), limits::kAttributesPerNode, "attributes of one node");
    if (proto.op_type().empty()) refuse("one of its nodes has no operator");
    FileNode node{.name = proto.name(),
                  .op = qualified(proto.domain(), proto.op_type()),
                  .inputs = {proto.input().begin(), proto.input().end()},
                  .outputs = {proto.output().begin(), proto.output().end()}};
    for (const onnx::AttributeProto& attribute : proto.attribute()) {
      if (!attribute.ref_attr_name().empty()) {
        node.references[attribute.name()] = attribute.ref_attr_name();
      } else if (attribute.has_g()) {
        node.graphs.push_back(decode_graph(attribute.g(), depth + 1));
        node.graphs.back().name = attribute.name();
      } else if (std::optional<AttributeValue> value = decode_attribute(attribute)) {
        set(node.attributes, {attribute.name(), std::move(*value)});
      } else {
        node.has_foreign_attribute = true;
      }
    }
    return node;
  }

  FileGraph decode_graph(const onnx::GraphProto& proto, size_t depth) {
    limits::enforce(depth, limits::kSubgraphDepth, "nested subgraphs");
    FileGraph graph{.name = proto.name()};
    for (const auto& value : proto.input()) graph.inputs.push_back(decode_value(value));
    for (const auto& value : proto.output()) graph.outputs.push_back(decode_value(value));
    for (const auto& value : proto.value_info()) graph.declared.push_back(decode_value(value));
    for (const auto& tensor : proto.initializer()) graph.initializers.push_back({tensor.name(), decode_tensor(tensor)});
    for (const auto& sparse : proto.sparse_initializer()) graph.initializers.push_back({sparse.values().name()});
    for (const auto& node : proto.node()) graph.nodes.push_back(decode_node(node, depth));
    return graph;
  }

  void add_functions(Document& document, const onnx::ModelProto& model) {
    constexpr int kDefaultsField = 11;  // newer than some libonnx
    std::vector<std::string> overloaded;
    for (const onnx::FunctionProto& proto : model.functions()) {
      FileFunction function{.inputs = {proto.input().begin(), proto.input().end()},
                            .outputs = {proto.output().begin(), proto.output().end()}};
      for (const auto& node : proto.node()) function.nodes.push_back(decode_node(node, 0));
      split(proto.SerializeAsString(), [&](const WireField& field) {
        if (field.number != kDefaultsField) return;
        const auto& attribute = parse<onnx::AttributeProto>(field.payload);
        if (auto value = decode_attribute(attribute))
          function.defaults.emplace_back(attribute.name(), std::move(*value));
      });
      const std::string op = qualified(proto.domain(), proto.name());
      if (!document.functions.emplace(op, std::move(function)).second) overloaded.push_back(op);
    }
    for (const std::string& op : overloaded) document.functions.erase(op);  // calls to them stay unknown operators
  }

  const io::Input& input_;
  Findings& findings_;
  ExternalData external_;
  Arena arena_;
  std::vector<std::pair<const TensorProto*, Payload>> initializers_;
  limits::Budget entries_{limits::kTensors, "entries in an ONNX file"};
  limits::Budget outer_nodes_{limits::kNodes, "nodes"};  // counted before they are parsed
  limits::Budget nodes_{limits::kNodes, "nodes"};
};

}  // namespace

Document decode(const io::Input& input, Findings& findings) { return Decoder(input, findings).run(); }

}  // namespace mxviz::onnx_io
