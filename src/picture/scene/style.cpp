#include "picture/scene/style.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <variant>

#include "base/diag/locate.h"
#include "base/diag/mention.h"
#include "base/diag/nearest.h"
#include "base/diag/phrases.h"
#include "base/io/input.h"
#include "embedded/kStyles.h"

namespace mxviz {
namespace {

using Json = nlohmann::json;

constexpr int kStyleFormat = 1;
constexpr size_t kStyleBytes = size_t{64} << 10;
constexpr size_t kLongestFontList = 200;
constexpr std::string_view kDefaultStyle = "light";

struct NumberField {
  double* value;
  double least, most;
};
struct FontField {
  std::string* value;
};
struct Field {
  std::string_view section, key;
  std::variant<Colour*, NumberField, FontField> target;
};

std::vector<Field> fields_of(Style& style) {
  std::vector<Field> fields = {
      {"font", "family", FontField{&style.font}},
      {"font", "size", NumberField{&style.font_size, 6, 48}},
      {"font", "width", NumberField{&style.font_width, 0.5, 2}},
      {"lines", "width", NumberField{&style.line_width, 0.25, 3}},
      {"lines", "corner_radius", NumberField{&style.corner_radius, 0, 10}},
      {"palette", "background", &style.background},
      {"palette", "text", &style.text},
      {"palette", "soft_text", &style.soft_text},
      {"palette", "faint_text", &style.faint_text},
      {"palette", "box", &style.box},
      {"palette", "outline", &style.outline},
      {"palette", "edge", &style.edge},
      {"palette", "group", &style.group},
      {"palette", "group_outline", &style.group_outline},
      {"palette", "input", &style.input},
      {"palette", "output", &style.output},
      {"palette", "weight", &style.weight},
      {"palette", "muted", &style.muted},
      {"palette", "focus", &style.focus},
      {"palette", "warning", &style.warning},
      {"palette", "error", &style.error},
  };
  for (const Family family : operator_families()) {
    fields.push_back({"families", name_of(family), &style.families.at(static_cast<size_t>(family))});
  }
  return fields;
}

std::string choices_help(std::string_view typed, const std::vector<std::string>& choices) {
  const auto nearest = nearest_name(typed, choices);
  return nearest ? did_you_mean(*nearest) : fmt::format("use one of {}", fmt::join(choices, ", "));
}

// "#rgb" or "#rrggbb" in the long form and lower case.
std::optional<Colour> colour_from(const Json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  if ((text.size() != 4 && text.size() != 7) || text[0] != '#') return std::nullopt;
  Colour colour = "#";
  for (const unsigned char digit : text.substr(1)) {
    if (std::isxdigit(digit) == 0) return std::nullopt;
    colour.append(text.size() == 4 ? 2 : 1, static_cast<char>(std::tolower(digit)));
  }
  return colour;
}

bool is_font_list(const Json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  return text.find_first_not_of(", ") != std::string::npos && text.size() <= kLongestFontList &&
         std::ranges::none_of(text, [](unsigned char byte) {
           return byte < ' ' || std::string_view("\"'\\<>&;{}").find(static_cast<char>(byte)) != std::string::npos;
         });
}

// Lays one file over a style, and gathers its mistakes.
class StyleReader {
 public:
  StyleReader(std::string_view text, const std::string& source) : text_(text), source_(source) {}

  Style read(bool is_default) {
    const Json file = parse();
    check_format(file);
    if (!is_default) style_ = base_of(file);
    for (const auto& [section, values] : file.items()) {
      if (section != "format" && section != "base") read_section(section, values);
    }
    if (!mistakes_.empty()) fail();
    return style_;
  }

 private:
  using Pointer = Json::json_pointer;

  void complain(const Pointer& where, std::string message, std::string help) {
    mistakes_.push_back(
        {.code = "style", .message = std::move(message), .help = std::move(help), .place = {where.to_string()}});
  }

  [[noreturn]] void fail() {
    locate(mistakes_, text_, source_);
    throw Failure(Failure::Kind::unusable, std::move(mistakes_));
  }

  Json parse() const {
    Finding finding{.code = "style", .help = "a style is a JSON object; look for a stray comma or a missing quote"};
    size_t at = 0;
    try {
      return Json::parse(text_);
    } catch (const Json::parse_error& error) {
      finding.message = "the style is not valid JSON";
      at = std::min(error.byte - 1, text_.size());
    } catch (const Json::out_of_range&) {
      finding.message = "the style holds a number that is too large";
    }
    finding.place.excerpt = excerpt_at(text_, at, std::min(at + 1, text_.size()), source_);
    throw Failure(Failure::Kind::unusable, std::move(finding));
  }

  void check_format(const Json& file) {
    const auto format = file.find("format");
    if (format != file.end() && *format == kStyleFormat) return;
    if (format != file.end() && format->is_number() && *format > kStyleFormat) {
      complain(Pointer("/format"), fmt::format("the style is in format {}, newer than this mxviz", format->dump()),
               fmt::format("update mxviz, or write the style in format {}", kStyleFormat));
    } else {
      complain(Pointer("/format"), "the style does not say which format it is in",
               fmt::format(R"(begin it with {{"format": {}, ...}})", kStyleFormat));
    }
    fail();
  }

  Style base_of(const Json& file) {
    const auto base = file.find("base");
    if (base == file.end()) return builtin_style(kDefaultStyle);
    const std::string name = base->is_string() ? base->get<std::string>() : "";
    const auto names = builtin_style_names();
    if (std::ranges::count(names, name) != 0) return builtin_style(name);
    complain(Pointer("/base"), "'base' is not the name of a built-in style", choices_help(name, names));
    return {};
  }

  void read_section(const std::string& section, const Json& values) {
    std::vector<std::string> keys;
    for (const Field& field : fields_) {
      if (field.section == section) keys.emplace_back(field.key);
    }
    if (keys.empty()) {
      complain(Pointer() / section, fmt::format("a style has no section '{}'", section),
               choices_help(section, {"base", "font", "lines", "palette", "families"}));
      return;
    }
    if (!values.is_object()) {
      complain(Pointer() / section, fmt::format("'{}' must be an object", section),
               fmt::format(R"(write "{}": {{"{}": ...}})", section, keys.front()));
      return;
    }
    for (const auto& item : values.items()) {
      const Pointer where = Pointer() / section / item.key();
      const auto field = std::ranges::find_if(
          fields_, [&](const Field& one) { return one.section == section && one.key == item.key(); });
      if (field == fields_.end()) {
        complain(where, fmt::format("'{}' has no key '{}'", section, item.key()), choices_help(item.key(), keys));
      } else {
        read_field(*field, item.value(), where);
      }
    }
  }

  void read_field(const Field& field, const Json& value, const Pointer& where) {
    const auto must_be = [&](std::string_view what, std::string help) {
      complain(where, fmt::format("'{}.{}' must be {}", field.section, field.key, what), std::move(help));
    };
    if (const auto* number = std::get_if<NumberField>(&field.target)) {
      if (value.is_number() && value >= number->least && value <= number->most) {
        *number->value = value.get<double>();
      } else {
        must_be(fmt::format("a number from {} to {}", number->least, number->most),
                "write it without quotes or a unit");
      }
    } else if (const auto* font = std::get_if<FontField>(&field.target)) {
      if (is_font_list(value)) {
        *font->value = value.get<std::string>();
      } else {
        must_be("a list of font names", R"(write it as "Inter, Noto Sans, sans-serif", with no inner quotes)");
      }
    } else if (const auto colour = colour_from(value)) {
      *std::get<Colour*>(field.target) = *colour;
    } else {
      must_be("a colour", R"(write it as "#rrggbb" or "#rgb")");
    }
  }

  std::string_view text_;
  const std::string& source_;
  Style style_;
  std::vector<Field> fields_ = fields_of(style_);
  Findings mistakes_;
};

std::string style_name(std::string_view file_name) { return std::string(file_name.substr(0, file_name.rfind('.'))); }

}  // namespace

std::vector<Family> operator_families() {
  std::vector<Family> families(kFamilyCount);
  for (size_t index = 0; index < kFamilyCount; ++index) families[index] = static_cast<Family>(index);
  std::erase(families, Family::variable);
  return families;
}

std::vector<std::string> builtin_style_names() {
  std::vector<std::string> names;
  names.reserve(embedded::kStyles.size());
  for (const auto& [file_name, text] : embedded::kStyles) names.push_back(style_name(file_name));
  return names;
}

Style builtin_style(std::string_view name) {
  for (const auto& [file_name, text] : embedded::kStyles) {
    if (style_name(file_name) == name) return StyleReader(text, std::string(file_name)).read(name == kDefaultStyle);
  }
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "style",
                        .message = fmt::format("'{}' is neither a built-in style nor a file", name),
                        .help = choices_help(name, builtin_style_names())});
}

Style parse_style(std::string_view text, const std::string& source) {
  if (text.size() > kStyleBytes) {
    throw Failure(
        Failure::Kind::unusable,
        Finding{.code = "style",
                .message = fmt::format("'{}' has over {} KiB, too much for a style", source, kStyleBytes >> 10),
                .help = fmt::format("give {} a style file, or the name of a built-in style", mention(option::style))});
  }
  return StyleReader(text, source).read(false);
}

Style load_style(const std::string& name_or_path) {
  std::error_code ignored;
  const bool is_path =
      name_or_path.find_first_of("/.") != std::string::npos ||
      (std::ranges::count(builtin_style_names(), name_or_path) == 0 && std::filesystem::exists(name_or_path, ignored));
  if (!is_path) return builtin_style(name_or_path);
  const io::Input file = io::open_input(name_or_path);
  return parse_style(file.text, file.name);
}

}  // namespace mxviz
