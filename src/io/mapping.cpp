#include "io/mapping.h"

#include <sys/mman.h>

#include <map>
#include <mutex>

namespace mxviz::io {
namespace {

struct Mappings {
  std::mutex mutex;
  std::map<void*, size_t> sizes;
};

// Shared with each mapping, which may outlive every static.
std::shared_ptr<Mappings> all_mappings() {
  static const auto kAll = std::make_shared<Mappings>();
  return kAll;
}

}  // namespace

std::shared_ptr<const void> map_read_only(int descriptor, size_t size) {
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return nullptr;
  const std::shared_ptr<Mappings> all = all_mappings();
  std::shared_ptr<void> owner(start, [all, size](void* mapping) {
    const std::scoped_lock lock(all->mutex);
    all->sizes.erase(mapping);
    ::munmap(mapping, size);
  });
  const std::scoped_lock lock(all->mutex);
  all->sizes[start] = size;
  return owner;
}

void release_mapped_pages() {
  const std::shared_ptr<Mappings> all = all_mappings();
  const std::scoped_lock lock(all->mutex);
  for (const auto& [start, size] : all->sizes) ::madvise(start, size, MADV_DONTNEED);
}

}  // namespace mxviz::io
