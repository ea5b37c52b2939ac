#pragma once

#include <cstddef>
#include <memory>

namespace mxviz::io {

// The first `size` bytes of a file, read-only. Null, with errno set, when that fails.
std::shared_ptr<const void> map_read_only(int descriptor, size_t size);

// Takes what has been read of all mapped files out of this process's memory. It is paged in again when next read.
void release_mapped_pages();

}  // namespace mxviz::io
