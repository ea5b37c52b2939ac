// Many fonts join "fl" into one glyph. A search of the PDF for "flatten" would then miss it.
#pragma once

#include <pango/pango.h>

#include "picture/render/plugin/owned.h"

namespace mxviz::render {

// The ligatures that a script requires, as Arabic does, stay on.
inline void turn_off_ligatures(PangoLayout* layout) {
  PangoAttrList* const present = pango_layout_get_attributes(layout);
  const Owned<PangoAttrList, pango_attr_list_unref> attributes(present == nullptr ? pango_attr_list_new()
                                                                                  : pango_attr_list_copy(present));
  pango_attr_list_insert(attributes.get(), pango_attr_font_features_new("liga=0,clig=0"));
  pango_layout_set_attributes(layout, attributes.get());
}

}  // namespace mxviz::render
