#include "picture/render/pdf_document.h"

#include <dlfcn.h>

#include <memory>

#include "base/diag/finding.h"

namespace mxviz::render {
namespace {

constexpr int kCreationDate = 5;  // CAIRO_PDF_METADATA_CREATE_DATE

[[noreturn]] void fail_in_cairo(const std::string& why) {
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "graphviz",
                        .message = "cannot write the PDF: " + why,
                        .help = "PDF needs cairo 1.16 or later (libcairo2 on Debian); SVG does not"});
}

template <class Function>
Function* cairo_function(const char* name) {
  static void* const library = dlopen("libcairo.so.2", RTLD_LAZY);
  if (library == nullptr) fail_in_cairo("libcairo.so.2 cannot be loaded");
  void* const address = dlsym(library, name);
  if (address == nullptr) fail_in_cairo(std::string("libcairo.so.2 has no ") + name);
  return reinterpret_cast<Function*>(address);
}

// Calls one of cairo's functions. The arguments must have the very types that it takes.
template <class Result = void, class... Arguments>
Result cairo(const char* function, Arguments... arguments) {
  return cairo_function<Result(Arguments...)>(function)(arguments...);
}

std::unique_ptr<void, void (*)(void*)> owned(void* object, const char* destructor) {
  return {object, cairo_function<void(void*)>(destructor)};
}

int append_pdf_bytes(void* bytes, const unsigned char* data, unsigned length) {
  static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), length);
  return 0;
}

}  // namespace

PdfDocument::PdfDocument()
    : surface_(owned(
          cairo<void*>("cairo_pdf_surface_create_for_stream", &append_pdf_bytes, static_cast<void*>(&bytes_), 1.0, 1.0),
          "cairo_surface_destroy")) {
  // The same input gives the same bytes.
  cairo("cairo_pdf_surface_set_metadata", surface_.get(), kCreationDate, "1970-01-01T00:00:00Z");
}

void PdfDocument::add_page(Size size, const std::function<void(void*)>& draw) {
  cairo("cairo_pdf_surface_set_size", surface_.get(), size.width, size.height);
  // Finishing a view of the document's surface leaves the document open.
  const auto view =
      owned(cairo<void*>("cairo_surface_create_for_rectangle", surface_.get(), 0.0, 0.0, size.width, size.height),
            "cairo_surface_destroy");
  draw(owned(cairo<void*>("cairo_create", view.get()), "cairo_destroy").get());
  cairo("cairo_surface_show_page", surface_.get());
}

std::string PdfDocument::finish() {
  cairo("cairo_surface_finish", surface_.get());
  if (const int status = cairo<int>("cairo_surface_status", surface_.get()); status != 0) {
    fail_in_cairo(cairo<const char*>("cairo_status_to_string", status));
  }
  return std::move(bytes_);
}

}  // namespace mxviz::render
