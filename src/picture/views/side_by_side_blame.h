#pragma once

#include <span>
#include <vector>

#include "analysis/diff/result.h"
#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// What the findings of a diff say of the nodes of one side.
class Blame {
 public:
  Blame(const Subject& subject, const diff::Result& result, uint8_t side);

  // Culprit first. A weight stands for the first operator that reads it.
  std::vector<NodeId> nodes_of(const diff::Difference& difference) const;

  Mark mark_of(std::span<const NodeId> nodes) const;
  bool mentions(std::span<const NodeId> nodes) const;
  // Gives the box of these nodes their mark and the numbers of their findings, and a single node its side's values.
  void annotate(Box& box, std::span<const NodeId> nodes) const;

 private:
  struct Record {
    Mark mark = Mark::none;
    bool is_mentioned = false;
    std::vector<const diff::Difference*> faults;  // of which it is the culprit
  };

  const Subject& subject_;
  uint8_t side_;
  std::vector<Record> records_;  // by node
};

}  // namespace mxviz::views
