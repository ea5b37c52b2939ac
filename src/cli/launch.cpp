#include "cli/launch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>

namespace mxviz::cli {

std::vector<Diagnostic> open_in_default_program(const std::string& path) {
  std::string opener = "xdg-open";
  std::string file = std::filesystem::absolute(path).string();  // so that it is taken for neither a flag nor a URL
  const std::array<char*, 3> arguments{opener.data(), file.data(), nullptr};
  // The program may outlive this one, and must not hold its pipes open.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, opener.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return {};
  return {{.level = Diagnostic::Level::warning,
           .code = "cannot-open",
           .message = fmt::format("cannot run {}: {}", opener, std::generic_category().message(error)),
           .help = fmt::format("open '{}' yourself", path)}};
}

}  // namespace mxviz::cli
