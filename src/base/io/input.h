#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace mxviz::io {

// The whole content of a file, of standard input or of an archive's member. Copies share the bytes.
struct Input {
  std::string name;            // for messages
  std::filesystem::path path;  // empty unless it is a regular file with a name
  std::string_view text;
  std::shared_ptr<const void> owner;  // keeps `text` valid
  std::span<std::byte> mapping;       // the read-only mapping that `text` lies in, if any

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(text)); }
  // Takes what has been read of a mapped file out of memory. It is paged in again when next read.
  void release_pages() const;
  static Input of(std::string name, std::string content);
};

// Maps a regular file, and reads a pipe to its end; "-" is standard input. Throws Failure.
Input open_input(const std::string& path);

}  // namespace mxviz::io
