// Which boxes of a side-by-side picture get marks and numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/diff/result.h"
#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// What the findings of a diff say of the nodes of one side: 0 for the first model, 1 for the second.
class Blame {
 public:
  Blame(const Subject& subject, const diff::Result& result, uint8_t side);

  // The nodes that the finding names on this side, culprit first. A weight stands for the first operator that reads it.
  std::vector<NodeId> nodes_of(const diff::Difference& difference) const;

  Mark mark_of(std::span<const NodeId> nodes) const;
  bool mentions(std::span<const NodeId> nodes) const;  // some of them differ or are undecided

  // Gives the box of these nodes their mark and the numbers of their findings, and a single node its side's values.
  void annotate(Box& box, std::span<const NodeId> nodes) const;

 private:
  struct Record {
    Mark mark = Mark::none;
    bool is_mentioned = false;
    std::vector<const diff::Difference*> faults;  // of which it is the culprit
  };

  void record(const diff::Match& match);
  void record(const diff::Difference& difference);
  void add_values(const diff::Difference& difference, std::string& message) const;

  const Subject& subject_;
  uint8_t side_;
  std::vector<Record> records_;  // by node
};

}  // namespace mxviz::views
