// The author's last word on a picture: blocks to close, labels to give, and operators to hide.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/structure/fold.h"
#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

struct Label {
  std::string name;  // of a block or an operator
  std::string text;
};

// Names are as for blocks_named().
struct Finishing {
  std::vector<std::string> closed;  // blocks, or the blocks around operators
  std::vector<Label> labels;
  std::vector<std::string> hidden;  // operators or blocks, or types of operators

  bool needs_blocks() const { return !closed.empty() || !labels.empty(); }
};

// Marks the operators that `words` mean as hidden, in the subject and in its bodies. One with an error stays in sight.
// Throws Failure for a word that means nothing.
void hide_operators(Subject& subject, const std::vector<std::string>& words);

// Says above the picture what is hidden, if anything is.
void remark_on_hidden(Scene& scene, const std::vector<std::string>& words);

// The closed and labelled blocks of one graph.
class FinishedBlocks {
 public:
  FinishedBlocks() = default;
  // Throws Failure for a name that means nothing, and for a block to close that holds one to label or to open.
  FinishedBlocks(const Subject& subject, const structure::BlockTree& tree, const Finishing& finishing,
                 const std::vector<std::string>& opened);

  // Adds the wishes to `options`.
  void apply(const structure::BlockTree& tree, structure::FoldOptions& options) const;

  // The label becomes the title, and the title a line below it.
  void label(const structure::Part& part, Box& box) const;
  void label(structure::BlockId block, Group& group) const;

 private:
  std::vector<structure::BlockId> closed_;
  std::map<structure::BlockId, std::string> labels_;
};

}  // namespace mxviz::views
