// A symbol file as it stands, before any operator is looked at. Private to this module.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/mxnet/symbol.h"

namespace mxviz::mxnet {

struct FileEntry {
  int64_t node = 0, output = 0;
};

struct FileAttribute {
  std::string key, value;
  std::string_view section;  // "param", "attr" or "attrs"
};

struct FileGraph;

struct FileNode {
  std::string op, name;
  std::vector<FileAttribute> attributes;
  std::vector<FileEntry> inputs;
  std::vector<int64_t> control_deps;
  std::vector<FileGraph> subgraphs;
  bool has_param_section = false;
};

struct FileGraph {
  std::vector<FileNode> nodes;
  std::vector<FileEntry> heads;
  int64_t version = kUnversioned;
  bool numpy_mode = false;
};

// Throws Failure for broken JSON, JSON that is no symbol, and a limit.
FileGraph parse_symbol_json(std::string_view text, const std::string& source);

}  // namespace mxviz::mxnet
