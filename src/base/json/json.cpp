#include "base/json/json.h"

#include <nlohmann/json.hpp>

namespace mxviz {
namespace {

std::string json_text(const Json& item) { return item.text(); }

std::string json_text(const Json::Members::value_type& member) {
  return Json(member.first).text() + ": " + member.second.text();
}

template <typename Items>
std::string enclose(std::string opening, const Items& items, std::string_view separator, std::string_view closing) {
  std::string text = std::move(opening);
  for (const auto& item : items) {
    if (&item != &items.front()) text += separator;
    text += json_text(item);
  }
  return text.append(closing);
}

}  // namespace

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

// Pure ASCII is safe on a terminal too.
Json::Json(std::string_view value)
    : text_(nlohmann::json(value).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace)) {}

Json::Json(const Dim& dim) {
  if (dim.is_printable()) *this = dim.is_number() ? Json(dim.number()) : Json(dim.str());
}

Json::Json(const Shape& shape) {
  if (shape.has_rank()) *this = Json(shape.dims());
}

Json Json::of_text(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json Json::array(const std::vector<Json>& items) { return of_text(enclose("[", items, ", ", "]")); }

Json Json::object(const Members& members) { return of_text(enclose("{", members, ", ", "}")); }

Json Json::rows(const std::vector<Json>& items) {
  return items.empty() ? array(items) : of_text(enclose("[\n    ", items, ",\n    ", "\n  ]"));
}

std::string Json::document(const Members& members) { return enclose("{\n  ", members, ",\n  ", "\n}\n"); }

}  // namespace mxviz
