#include "picture/viewer/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/diag/printable.h"
#include "embedded/kPage.h"
#include "picture/render/xml.h"
#include "picture/viewer/data.h"

namespace mxviz::viewer {
namespace {

std::string_view page_file(std::string_view name) {
  const auto name_of_file = [](const auto& file) { return file.first; };
  return std::ranges::find(embedded::kPage, name, name_of_file)->second;
}

// The build gives a SHA-256 hash in hexadecimal, and the content security policy wants base64.
std::string policy_hash(std::string_view file_name) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr size_t kHashLength = 64;

  // Three hexadecimal digits are two of base64. A zero byte fills the last three, and its place is marked by "=".
  const std::string hex = std::string(page_file(file_name).substr(0, kHashLength)) + "00";
  std::string text;
  for (size_t at = 0; at < hex.size(); at += 3) {
    const size_t twelve_bits = std::stoul(hex.substr(at, 3), nullptr, 16);
    text += kDigits[twelve_bits / kDigits.size()];
    text += kDigits[twelve_bits % kDigits.size()];
  }
  text.back() = '=';
  return text;
}

// Without `<`, nothing in the data can end its element. Without the spaces between values, a page opens sooner.
std::string embedded_json(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  bool is_in_string = false;
  bool is_escaped = false;
  for (const char letter : json) {
    if (letter == '<') {
      text += "\\u003c";
    } else if (letter != ' ' || is_in_string) {
      text += letter;
    }
    if (letter == '"' && !is_escaped) is_in_string = !is_in_string;
    is_escaped = letter == '\\' && !is_escaped;
  }
  return text;
}

}  // namespace

std::string page_of(const Content& content, const PageOptions& options) {
  std::string title;
  render::append_xml(title, printable(options.title));
  const std::string data = embedded_json(page_data(content, options).text());

  return fmt::format(fmt::runtime(page_file("page.html")), fmt::arg("title", title), fmt::arg("data", data),
                     fmt::arg("script", page_file("page.js")), fmt::arg("script_hash", policy_hash("page.js.sha256")),
                     fmt::arg("style", page_file("page.css")), fmt::arg("style_hash", policy_hash("page.css.sha256")));
}

}  // namespace mxviz::viewer
