#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "diag/finding.h"
#include "report/json.h"
#include "report/terminal.h"

namespace mxviz::cli {

// Results go to standard output; findings and progress go to standard error.
class Console {
 public:
  explicit Console(const std::vector<std::string>& arguments);

  void be_quiet() { is_quiet_ = true; }  // from now on, standard error gets only errors
  bool has_printed() const { return has_printed_; }
  bool has_warned() const { return has_warned_; }  // also if it was too quiet to say so

  const report::Terminal& terminal() const { return out_; }  // of standard output

  // These throw Failure when standard output cannot be written.
  void print(std::string_view text) const;  // as it is: pass text from a model through printable first
  void print_json(report::Json::Members members, const Findings& findings) const;

  void show(Findings findings, bool all = false) const;  // `all`: also the many of one kind
  void notice(const Findings& findings) const;           // those that are shown in another way
  void status(std::string_view line) const;              // on a terminal only, over the last status; empty to remove it
  void say(std::string_view line) const;                 // "wrote net.svg"

 private:
  void widen(Place& place) const;

  report::Terminal out_, error_;
  std::string command_line_;
  bool is_quiet_ = false;
  mutable bool has_printed_ = false;
  mutable bool has_warned_ = false;
};

}  // namespace mxviz::cli
