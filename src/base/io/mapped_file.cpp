#include "base/io/mapped_file.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace mxviz::io {
namespace {

// To read one byte, Linux may bring in the whole aligned window around it. So whole windows are dropped, not pages.
constexpr uintptr_t kWindowBytes = uintptr_t{2} << 20;
// Waiting for this many spares a system call for each small array.
constexpr size_t kMostFinishedWindows = 4;

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

char* map_for_reading(int descriptor, size_t size) {
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  return static_cast<char*>(start);
}

}  // namespace

MappedFile::MappedFile(int descriptor, size_t size) : start_(map_for_reading(descriptor, size)), size_(size) {}

MappedFile::~MappedFile() { ::munmap(start_, size_); }

void MappedFile::release_pages(std::span<const std::byte> part) {
  if (part.empty()) return;
  const uintptr_t first_window = address_of(&part.front()) / kWindowBytes;
  const uintptr_t last_window = address_of(&part.back()) / kWindowBytes;

  const std::scoped_lock lock(releasing_);
  for (uintptr_t window = first_window; window <= last_window; ++window) finished_windows_.insert(window);
  if (finished_windows_.size() <= kMostFinishedWindows) return;

  for (const uintptr_t window : finished_windows_) drop_window(window);
  finished_windows_.clear();
}

// The first and the last window reach past the file, into memory that dropping would fill with zeros.
void MappedFile::drop_window(uintptr_t window) const {
  const uintptr_t file_start = address_of(start_);
  const uintptr_t begin = std::max(window * kWindowBytes, file_start);
  const uintptr_t end = std::min((window + 1) * kWindowBytes, file_start + size_);
  if (begin < end) ::madvise(start_ + (begin - file_start), end - begin, MADV_DONTNEED);
}

}  // namespace mxviz::io
