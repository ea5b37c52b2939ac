#include "formats/onnx_io/unread.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "formats/onnx_io/schema.h"
#include "formats/onnx_io/versions.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::onnx_io {
namespace {

// Most of the first definitions differ from those of opset 6 only by a hint that has no effect. Selu had other
// defaults.
bool is_read_before_oldest_opset(const FileNode& file) {
  if (defining_opset(file.op, file.opset) == defining_opset(file.op, kOldestReadOpset)) return true;
  const Schema* schema = find_schema(file.op, file.opset);
  return file.op == "Cast" || (schema && schema->attributes.contains("consumed_inputs") && file.op != "Selu");
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  return to_string(boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(bytes.data(), bytes.size()));
}

bool is_fully_read(const FileNode& file) {
  if (!file.unread.empty() || !file.unread_attributes.empty() || !file.overload.empty() || !file.references.empty()) {
    return false;
  }
  return has_known_rules(file.opset) && (file.opset >= kOldestReadOpset || is_read_before_oldest_opset(file));
}

void keep_record(Node& node, std::string record) {
  node.attributes.emplace_back(std::string(onnx_ops::kRecordAttribute), std::move(record));
}

std::string record_of(const FileNode& file) {
  std::vector<std::string> parts = {fmt::format("opset {}", defining_opset(file.op, file.opset))};
  if (!file.overload.empty()) parts.push_back(fmt::format("overload {}", digest_of(file.overload)));
  for (const auto& [name, attribute] : file.unread_attributes) {
    parts.push_back(fmt::format("{} is the {} {}", name, attribute.type, attribute.digest));
  }
  for (const auto& [name, reference] : file.references) parts.push_back(fmt::format("{} is @{}", name, reference));
  std::ranges::copy(file.unread, std::back_inserter(parts));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace mxviz::onnx_io
