#include "base/io/output.h"

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "base/diag/finding.h"
#include "base/io/input.h"
#include "base/io/process.h"

namespace mxviz::io {
namespace {

namespace fs = std::filesystem;

class OutputFileTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "mxviz-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    folder = pattern;
    path = folder / "file";
    write_file(path, "old");
  }
  void TearDown() override { fs::remove_all(folder); }

  void expect_only(std::string_view content) const {
    EXPECT_EQ(open_input(path).text, content);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  }

  fs::path folder, path;
};

TEST_F(OutputFileTest, AppearsOnCommit) {
  OutputFile file(path);
  file.write("ne");
  file.write("w");
  EXPECT_EQ(open_input(path).text, "old");
  file.commit();
  expect_only("new");
}

TEST_F(OutputFileTest, LeavesNothingWithoutCommit) {
  OutputFile(path).write("new");
  expect_only("old");
}

TEST_F(OutputFileTest, LeavesNothingOnCtrlC) {
  const auto interrupted = [&] {
    std::signal(SIGINT, SIG_DFL);  // a background job inherits it ignored
    guard_process();
    OutputFile file(path);
    file.write("new");
    std::raise(SIGINT);
  };
  EXPECT_EXIT(interrupted(), testing::KilledBySignal(SIGINT), "");
  expect_only("old");
}

TEST_F(OutputFileTest, KeepsALinkAndThePermissions) {
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, kPrivate);
  fs::create_symlink(path, folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(path).permissions(), kPrivate);
  EXPECT_EQ(open_input(path).text, "new");
}

TEST_F(OutputFileTest, RefusesAFolderAndAMissingOne) {
  EXPECT_THROW(write_file(folder, "new"), Failure);
  EXPECT_THROW(write_file(folder / "missing/file", "new"), Failure);
  expect_only("old");
}

}  // namespace
}  // namespace mxviz::io
