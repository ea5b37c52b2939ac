#include "layout/pdf_document.h"

#include <dlfcn.h>

#include <memory>

#include "diag/finding.h"

namespace mxviz::layout {
namespace {

constexpr int kCreationDate = 5;  // CAIRO_PDF_METADATA_CREATE_DATE

[[noreturn]] void fail_in_cairo(const std::string& why) {
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "graphviz",
                        .message = "cairo could not write the PDF: " + why,
                        .help = "check that Graphviz's pango plug-in is installed, or write SVG"});
}

// Calls one of cairo's functions. The arguments must have the very types that it takes.
template <class Result = void, class... Arguments>
Result cairo(const char* function, Arguments... arguments) {
  static void* const library = dlopen("libcairo.so.2", RTLD_LAZY);
  void* const address = library == nullptr ? nullptr : dlsym(library, function);
  if (address == nullptr) fail_in_cairo(std::string("no libcairo.so.2 has ") + function);
  return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
}

int append_pdf_bytes(void* bytes, const unsigned char* data, unsigned length) {
  static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), length);
  return 0;
}

}  // namespace

PdfDocument::PdfDocument()
    : surface_(cairo<void*>("cairo_pdf_surface_create_for_stream", &append_pdf_bytes, static_cast<void*>(&bytes_), 1.0,
                            1.0)) {
  // The same input gives the same bytes.
  cairo("cairo_pdf_surface_set_metadata", surface_, kCreationDate, "1970-01-01T00:00:00Z");
}

PdfDocument::~PdfDocument() { cairo("cairo_surface_destroy", surface_); }

void PdfDocument::add_page(Size size, const std::function<void(void*)>& draw) {
  cairo("cairo_pdf_surface_set_size", surface_, size.width, size.height);
  // Finishing a view of the document's surface leaves the document open.
  void* const view = cairo<void*>("cairo_surface_create_for_rectangle", surface_, 0.0, 0.0, size.width, size.height);
  const std::shared_ptr<void> context(cairo<void*>("cairo_create", view),
                                      [](void* owned) { cairo("cairo_destroy", owned); });
  cairo("cairo_surface_destroy", view);
  draw(context.get());
  cairo("cairo_surface_show_page", surface_);
}

std::string PdfDocument::finish() {
  cairo("cairo_surface_finish", surface_);
  if (const int status = cairo<int>("cairo_surface_status", surface_); status != 0) {
    fail_in_cairo(cairo<const char*>("cairo_status_to_string", status));
  }
  return std::move(bytes_);
}

}  // namespace mxviz::layout
