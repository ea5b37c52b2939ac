// A file mapped into memory for reading, which keeps only a few of the pages that its readers have finished with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>
#include <span>
#include <string_view>

namespace mxviz::io {

class MappedFile {
 public:
  MappedFile(int descriptor, size_t size);  // throws std::system_error
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view text() const { return {start_, size_}; }

  // Lets the pages of `part`, which lies in this file, leave memory. They come back if they are read again.
  void release_pages(std::span<const std::byte> part);

 private:
  void drop_window(uintptr_t window) const;

  char* start_;
  size_t size_;
  std::mutex releasing_;
  std::set<uintptr_t> finished_windows_;
};

}  // namespace mxviz::io
