#include "formats/sources/signature.h"

#include <nlohmann/json.hpp>

#include "base/diag/finding.h"
#include "base/diag/limits.h"

namespace mxviz::sources {
namespace {

constexpr size_t kSignatureBytes = size_t{1} << 20;

[[noreturn]] void refuse_signature(const char* cause) { throw Fault("bad-signature", cause); }

// The servers write 0 for a size that varies, and run one request at a time.
Shape signature_shape(const nlohmann::json& sizes) {
  if (!sizes.is_array() || sizes.size() > limits::kRank) refuse_signature("a shape is not a list of sizes");
  Dims dims;
  for (const nlohmann::json& size : sizes) {
    if (!size.is_number_integer() && !size.is_null()) refuse_signature("a size is not a whole number");
    const int64_t number = size.is_null() ? 0 : size.get<int64_t>();
    const Dim open_size = dims.empty() ? Dim(1) : Dim();
    dims.push_back(number > 0 ? Dim(number) : open_size);
  }
  return dims;
}

}  // namespace

bool is_signature_name(std::string_view file_name) {
  return file_name == "signature.json" || file_name.ends_with("-shapes.json");
}

Signature read_signature(const io::Input& input) {
  if (input.text.size() > kSignatureBytes) refuse_signature("it is too large");
  Signature signature{.source = input.name};
  try {
    const nlohmann::json document = nlohmann::json::parse(input.text);
    const bool is_servers = document.is_object();
    for (const nlohmann::json& item : is_servers ? document.at("inputs") : document) {
      signature.inputs.push_back({.name = item.at(is_servers ? "data_name" : "name").get<std::string>(),
                                  .shape = signature_shape(item.at(is_servers ? "data_shape" : "shape"))});
    }
  } catch (const nlohmann::json::parse_error&) {
    refuse_signature("it is not valid JSON");
  } catch (const nlohmann::json::exception&) {
    refuse_signature("it does not list inputs with a name and a shape");
  }
  return signature;
}

}  // namespace mxviz::sources
