# mxviz_embed(TARGET NAME FILE...): builds files into the program. The target's sources can include "embedded/NAME.h",
# where mxviz::embedded::NAME is an array of pairs of string views: each file's name, without its folder, and its bytes.
function(mxviz_embed target name)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path FILENAME file_name)
    file(SIZE ${path} size)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "    {\"${file_name}\", {\"${escaped}\", ${size}}},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  list(LENGTH ARGN count)
  file(CONFIGURE OUTPUT generated/embedded/${name}.h @ONLY CONTENT [[
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace mxviz::embedded {

inline constexpr std::array<std::pair<std::string_view, std::string_view>, @count@> @name@{{
@entries@}};

}  // namespace mxviz::embedded
]])
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
