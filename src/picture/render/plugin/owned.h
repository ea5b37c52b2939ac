// Owners for the objects of cairo and pango.
#pragma once

#include <cairo.h>
#include <pango/pango.h>

#include <memory>
#include <stdexcept>

namespace mxviz::render {

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

template <class Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

using CairoSurface = Owned<cairo_surface_t, cairo_surface_destroy>;
using CairoContext = Owned<cairo_t, cairo_destroy>;
using TextLayout = Owned<PangoLayout, g_object_unref>;

// An object of cairo keeps its first error and ignores later calls, so one check at the end is enough.
inline void throw_if_failed(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS) throw std::runtime_error(cairo_status_to_string(status));
}

}  // namespace mxviz::render
