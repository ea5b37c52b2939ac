#include "api/spelling.h"

#include <fmt/format.h>

#include <utility>

#include "base/diag/mention.h"
#include "mxviz/front_end.h"

namespace mxviz::api {
namespace {

front_end::Spelling& chosen_spelling() {
  static front_end::Spelling spelling;
  return spelling;
}

std::string spelled_mention(const Mention& found) {
  if (chosen_spelling()) return chosen_spelling()(found.option, found.value);
  if (found.option.ends_with("()")) return found.option;
  if (!found.value) return fmt::format("`{}`", found.option);
  const bool is_argument = found.option == option::path.name || found.option == option::name.name;
  return is_argument ? fmt::format("'{}'", *found.value) : fmt::format("`{}: {}`", found.option, *found.value);
}

void spell_place(Place& place) {
  if (place.excerpt) place.excerpt->source = spelled(place.excerpt->source);
}

}  // namespace

std::string spelled(std::string_view text) { return replace_mentions(text, spelled_mention); }

void spell(Finding& finding) {
  finding.message = spelled(finding.message);
  finding.help = spelled(finding.help);
  spell_place(finding.place);
  for (Note& note : finding.notes) {
    note.message = spelled(note.message);
    spell_place(note.place);
  }
}

Findings spelled(Findings findings) {
  for (Finding& finding : findings) spell(finding);
  return findings;
}

}  // namespace mxviz::api

void mxviz::v1::front_end::set_spelling(Spelling spelling) { api::chosen_spelling() = std::move(spelling); }
