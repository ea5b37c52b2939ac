#include "base/json/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace mxviz {
namespace {

// Whether JSON has the text just as it is, between quotes.
bool needs_no_escape(std::string_view text) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  return std::ranges::all_of(text, is_plain);
}

// Pure ASCII is safe on a terminal too.
void append_quoted(std::string& text, std::string_view value) {
  if (needs_no_escape(value)) {
    text += '"';
    text += value;
    text += '"';
  } else {
    text += nlohmann::json(value).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  }
}

void append_item(std::string& text, const Json& item) { text += item.text(); }

void append_item(std::string& text, const Json::Members::value_type& member) {
  append_quoted(text, member.first);
  text += ": ";
  text += member.second.text();
}

template <typename Items>
std::string enclose(std::string opening, const Items& items, std::string_view separator, std::string_view closing) {
  std::string text = std::move(opening);
  for (const auto& item : items) {
    if (&item != &items.front()) text += separator;
    append_item(text, item);
  }
  text += closing;
  return text;
}

}  // namespace

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

Json::Json(std::string_view value) {
  text_.clear();
  append_quoted(text_, value);
}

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
