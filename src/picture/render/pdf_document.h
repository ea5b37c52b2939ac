#pragma once

#include <functional>
#include <memory>
#include <string>

#include "picture/scene/scene.h"

namespace mxviz::render {

// A PDF of many pages, which Graphviz cannot make by itself. It is written by the cairo that Graphviz draws with,
// loaded only now: linking it would slow the start of every command.
class PdfDocument {
 public:
  PdfDocument();
  PdfDocument(const PdfDocument&) = delete;
  PdfDocument& operator=(const PdfDocument&) = delete;
  ~PdfDocument() = default;

  // `draw` gets a cairo context for the page, and may finish its surface.
  void add_page(Size size, const std::function<void(void* cairo)>& draw);
  std::string finish();

 private:
  std::string bytes_;
  std::unique_ptr<void, void (*)(void*)> surface_;
};

}  // namespace mxviz::render
