// Where text differs from pango's defaults, both on our canvas and in the boxes that Graphviz draws.
#pragma once

#include <pango/pango.h>

#include "picture/render/plugin/owned.h"

namespace mxviz::render {

// Many fonts join "fl" into one glyph, and a search of the PDF for "flatten" would then miss it.
// The ligatures that a script requires, as Arabic does, stay on.
inline void turn_off_ligatures(PangoLayout* layout) {
  PangoAttrList* const present = pango_layout_get_attributes(layout);
  PangoAttrList* const copy = present == nullptr ? pango_attr_list_new() : pango_attr_list_copy(present);
  const Owned<PangoAttrList, pango_attr_list_unref> attributes(copy);
  pango_attr_list_insert(attributes.get(), pango_attr_font_features_new("liga=0,clig=0"));
  pango_layout_set_attributes(layout, attributes.get());
}

// As in SVG, a line runs from left to right even if its first word is Hebrew or Arabic.
inline void run_left_to_right(PangoLayout* layout) {
  pango_context_set_base_dir(pango_layout_get_context(layout), PANGO_DIRECTION_LTR);
  pango_layout_set_auto_dir(layout, FALSE);
}

inline void apply_text_rules(PangoLayout* layout) {
  turn_off_ligatures(layout);
  run_left_to_right(layout);
}

}  // namespace mxviz::render
