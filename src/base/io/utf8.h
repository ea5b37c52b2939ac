#pragma once

#include <clocale>

#include "base/io/input.h"

namespace mxviz::io {

// Converts a file that is marked as UTF-16, as Windows PowerShell saves text; any other is left as it is.
Input as_utf8(const Input& input);

// While one lives, the C library takes this thread's text as UTF-8, whatever the user's locale is.
class Utf8Scope {
 public:
  Utf8Scope() {
    static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = ::uselocale(utf8);
  }
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;
  ~Utf8Scope() { ::uselocale(previous_); }

 private:
  locale_t previous_;
};

}  // namespace mxviz::io
