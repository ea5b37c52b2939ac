#include "base/io/utf8.h"

#include <fmt/format.h>
#include <iconv.h>

#include "base/diag/finding.h"
#include "base/diag/limits.h"

namespace mxviz::io {

Input as_utf8(const Input& input) {
  if (!input.text.starts_with("\xff\xfe") && !input.text.starts_with("\xfe\xff")) return input;
  limits::enforce(input.text.size(), limits::kSymbolBytes, "bytes of text");
  std::string text(input.text.size() / 2 * 3, '\0');
  char* from = const_cast<char*>(input.text.data());  // iconv only reads it
  char* to = text.data();
  size_t unread = input.text.size();
  size_t room = text.size();
  const std::unique_ptr<void, decltype(&::iconv_close)> converter(::iconv_open("UTF-8", "UTF-16"), ::iconv_close);
  ::iconv(converter.get(), &from, &unread, &to, &room);
  if (unread > 0) {
    throw Failure(Failure::Kind::unusable,
                  Finding{.code = "wrong-file",
                          .message = fmt::format("'{}' begins as UTF-16 text, but is not that throughout", input.name),
                          .help = "save the file again as UTF-8"});
  }
  text.resize(text.size() - room);
  Input converted = Input::of(input.name, std::move(text));
  converted.path = input.path;
  return converted;
}

}  // namespace mxviz::io
