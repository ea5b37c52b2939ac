#include "base/diag/locate.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

namespace mxviz {
namespace {

struct Span {
  size_t begin = std::string_view::npos, end = 0;

  bool found() const { return begin != std::string_view::npos; }
};
using Spans = std::unordered_map<std::string, Span>;  // by JSON pointer

// Cuts excerpts in ascending order, counting lines as it goes.
class Lines {
 public:
  Lines(std::string_view text, const std::string& source) : text_(text), source_(source) {
    if (text_.starts_with("\xEF\xBB\xBF")) position_ = line_start_ = 3;
  }

  Excerpt excerpt(Span span) {
    constexpr size_t kMargin = 40;
    constexpr size_t kLongestMark = 60;
    const size_t begin = std::clamp(span.begin, position_, text_.size());
    for (; position_ < begin; ++position_) {
      if (text_[position_] != '\n') continue;
      ++line_;
      line_start_ = position_ + 1;
    }
    const size_t mark_end = whole_character(std::clamp(span.end, begin, begin + kLongestMark));
    const size_t first = begin - line_start_ > kMargin ? whole_character(begin - kMargin) : line_start_;
    std::string_view shown = text_.substr(first, whole_character(mark_end + kMargin) - first);
    shown = shown.substr(0, shown.find_first_of("\r\n", begin - first));
    return {.source = source_,
            .line = line_,
            .column = begin - line_start_ + 1,
            .text = std::string(shown),
            .mark_begin = begin - first,
            .mark_end = std::min(mark_end - first, shown.size())};
  }

 private:
  size_t whole_character(size_t offset) const {
    while (offset < text_.size() && (static_cast<unsigned char>(text_[offset]) & 0xC0) == 0x80) ++offset;
    return std::min(offset, text_.size());
  }

  std::string_view text_;
  const std::string& source_;
  size_t position_ = 0, line_ = 1, line_start_ = 0;
};

size_t end_of_scalar(std::string_view text, size_t begin) {
  if (text[begin] != '"') return std::min(text.find_first_of(",]} \t\r\n", begin + 1), text.size());
  size_t at = begin + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

// nlohmann_json does not tell where a value stood, so this walks text that it has already accepted.
void find_spans(std::string_view text, Spans& spans) {
  struct Open {
    size_t begin, path_length, items;
    bool is_array;
  };
  std::vector<Open> open;
  std::string path;
  const auto record = [&](size_t begin, size_t end) {
    if (const auto wanted = spans.find(path); wanted != spans.end()) wanted->second = {.begin = begin, .end = end};
  };
  bool after_colon = false;
  for (size_t at = text.find_first_of("[{"); at < text.size(); at = text.find_first_not_of(", \t\r\n", at)) {
    const size_t begin = at++;
    const char first = text[begin];
    const bool is_member = std::exchange(after_colon, first == ':');
    if (after_colon) continue;
    if (!is_member && !open.empty()) path.resize(open.back().path_length);
    if (first == ']' || first == '}') {
      record(open.back().begin, at);
      open.pop_back();
      if (open.empty()) return;
      continue;
    }
    if (!open.empty() && open.back().is_array) path.append("/").append(std::to_string(open.back().items++));
    if (first == '[' || first == '{') {
      open.push_back({.begin = begin, .path_length = path.size(), .items = 0, .is_array = first == '['});
      continue;
    }
    at = end_of_scalar(text, begin);
    if (is_member || open.back().is_array) {
      record(begin, at);
    } else {
      path.append("/").append(text.substr(begin + 1, at - begin - 2));
    }
  }
}

// The pointers that may stand for `pointer`, best first.
std::vector<std::string> candidates(std::string pointer) {
  std::vector<std::string> found;
  for (size_t slash = 0; (slash = pointer.rfind('/')) != std::string::npos; pointer.resize(slash)) {
    found.push_back(pointer + "/name");
    found.push_back(pointer);
  }
  return found;
}

}  // namespace

Excerpt excerpt_at(std::string_view text, size_t begin, size_t end, const std::string& source) {
  return Lines(text, source).excerpt({.begin = begin, .end = end});
}

void locate(Findings& findings, std::string_view text, const std::string& source) {
  std::vector<Place*> places;
  for (Finding& finding : findings) {
    places.push_back(&finding.place);
    for (Note& note : finding.notes) places.push_back(&note.place);
  }
  std::erase_if(places, [](const Place* place) { return place->pointer.empty() || place->excerpt; });
  if (places.empty()) return;

  Spans spans;
  for (const Place* place : places) {
    for (std::string& pointer : candidates(place->pointer)) spans.try_emplace(std::move(pointer));
  }
  find_spans(text, spans);

  std::vector<std::pair<Span, Place*>> located;
  for (Place* place : places) {
    const std::vector<std::string> pointers = candidates(place->pointer);
    const auto best =
        std::ranges::find_if(pointers, [&](const std::string& pointer) { return spans[pointer].found(); });
    if (best != pointers.end()) located.emplace_back(spans[*best], place);
  }
  std::ranges::sort(located, {}, [](const auto& entry) { return entry.first.begin; });
  Lines lines(text, source);
  for (const auto& [span, place] : located) place->excerpt = lines.excerpt(span);
}

}  // namespace mxviz
