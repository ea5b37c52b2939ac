#include "picture/render/dot_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "picture/render/canvas.h"
#include "picture/render/xml.h"

namespace mxviz::render {
namespace {

constexpr size_t kLongestDotRun = 4000;  // older versions refuse a string of 16 KiB that no escaped newline breaks

// Graphviz expands entities once in any text that it shows. Backslashes it expands once in a label, twice in a tooltip.
constexpr size_t kLabelBackslashes = 2, kTooltipBackslashes = 4;

std::string escaped_for_dot(std::string_view text, size_t backslashes = kLabelBackslashes) {
  constexpr std::string_view kSyntax = "]{|}";  // of HTML labels and of records
  std::string xml;
  append_xml(xml, text);
  std::string out;
  for (const char byte : xml) {
    if (byte == '\n') {
      out += "\\n";
    } else if (kSyntax.find(byte) != std::string_view::npos) {
      out += fmt::format("&#{};", int{byte});
    } else {
      out.append(byte == '\\' ? backslashes : 1, byte);
    }
  }
  return out;
}

// In a link, a name can neither choose the scheme nor end the path.
std::string percent_encoded(std::string_view name) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-~";
  std::string out;
  for (const char byte : name) {
    const bool is_plain = kPlain.find(byte) != std::string_view::npos;
    out += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return out;
}

std::string html_label(const TextLines& lines) {
  std::string label;
  for (const TextLine& line : lines) {
    if (line.text.find_first_not_of(' ') == std::string::npos) continue;
    if (!label.empty()) label += "<br/>";
    label +=
        line.role == TextLine::Role::title ? "<b>" + escaped_for_dot(line.text) + "</b>" : escaped_for_dot(line.text);
  }
  return label.empty() ? "\"\"" : "<" + label + ">";
}

// What `\N` stands for in the attribute `key`, if that is one in which Graphviz expands it.
std::optional<std::string> name_in(std::string_view key, const std::string& name) {
  if (key == "label" || key == "xlabel") return escaped_for_dot(printable(name));
  if (key == "tooltip") return escaped_for_dot(printable(name), kTooltipBackslashes);
  if (key == "href" || key == "URL" || key == "id" || key == "target") return percent_encoded(name);
  return std::nullopt;
}

// Left to Graphviz, `\N` would be the node's id, which here is only a number.
std::string with_name(std::string_view value, std::string_view name) {
  std::string out;
  for (size_t at = 0; at < value.size();) {
    const std::string_view token = value.substr(at, value[at] == '\\' ? 2 : 1);
    out += token == "\\N" ? name : token;
    at += token.size();
  }
  return out;
}

std::string_view dot_style_of(const Box& box) {
  if (box.kind == Box::Kind::absent) return R"("filled,rounded,dashed")";
  return box.kind == Box::Kind::weight ? "filled" : R"("filled,rounded")";
}

}  // namespace

std::string dot_text(std::string_view text) { return dot_value(escaped_for_dot(printable(text, true))); }

std::string dot_tooltip(std::string_view text) {
  return dot_value(escaped_for_dot(printable(text, true), kTooltipBackslashes));
}

std::string escaped_value(std::string_view value) {
  std::string out;
  append_xml(out, printable(value));
  return out;
}

std::string dot_value(std::string_view value) {
  std::string out = "\"";
  size_t run = 0;
  bool is_escaped = false;
  for (const char byte : value) {
    if (++run > kLongestDotRun && !is_escaped && (static_cast<unsigned char>(byte) & 0xc0) != 0x80) {
      out += "\\\n";
      run = 0;
    }
    if (byte == '"' && !is_escaped) out += '\\';
    out += byte;
    is_escaped = byte == '\\' && !is_escaped;
  }
  return out + (is_escaped ? "\\\"" : "\"");
}

std::string dot_point(Point point, const Rect& window) {
  std::string out;
  append_number(out, point.x - window.x);
  out += ',';
  append_number(out, window.bottom() - point.y);
  return out;
}

std::string dot_node_defaults(const Scene& scene, const Style& style) {
  std::string out = fmt::format("  node [shape=box, height=0.3, fontname={}, fontsize={:.3g}",
                                dot_value(printable(style.font)), layout::font_of(TextLine::Role::detail, style).size);
  for (const auto& [key, value] : scene.node_attributes)
    out += fmt::format(", {}={}", key, dot_value(escaped_value(value)));
  return out + "];\n";
}

std::string dot_node_attributes(const Scene& scene, const Style& style, const Box& box, const TextLines& lines) {
  const auto user_sets = [&](std::string_view key) {
    return std::ranges::count(scene.node_attributes, key, &NodeAttribute::key) != 0;
  };
  std::string out;
  const auto add = [&](std::string_view key, std::string_view value, bool overrides = false) {
    if (overrides || !user_sets(key)) out += fmt::format("{}{}={}", out.empty() ? "" : ", ", key, value);
  };
  // Light text needs its dark fill, so neither is used where the user's attributes could part them.
  const bool is_restyled =
      user_sets("fillcolor") || user_sets("style") || user_sets("fontcolor") || user_sets("xlabel");
  const Colour& header = style.header_of(box);
  const Colour fill =
      is_restyled && style.text_on(header) != style.text ? blend(header, style.background, 0.3) : header;
  const bool is_marked = stands_out(box.mark);
  add("label", html_label(lines));
  add("style", dot_style_of(box));
  add("fillcolor", dot_value(fill));
  add("fontcolor", dot_value(style.text_on(fill)));
  add("color", dot_value(style.colour_of(box.mark, style.outline)), is_marked);
  add("penwidth", fmt::format("{}", style.line_width * (is_marked ? 3 : 1)), is_marked);
  if (box.count > 1) add("peripheries", "2");
  if (!box.tooltip.empty()) add("tooltip", dot_tooltip(box.tooltip));
  for (const auto& [key, value] : scene.node_attributes) {
    const auto name = value.find("\\N") == std::string::npos ? std::nullopt : name_in(key, box.shown_name());
    if (name) add(key, dot_value(with_name(escaped_value(value), *name)), true);
  }
  return out;
}

}  // namespace mxviz::render
