# What every target of the project is compiled with.
add_library(mxviz_options INTERFACE)
target_include_directories(mxviz_options INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(mxviz_options INTERFACE fmt::fmt)
# Designated initialisers leave out the fields that keep their defaults.
target_compile_options(mxviz_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                               $<$<BOOL:${MXVIZ_WERROR}>:-Werror>)
# In a unity build g++ takes every source for a header, and then objects to its anonymous namespace.
target_compile_options(mxviz_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# The same objects go into the program and into the shared library, which exports its public API alone.
target_compile_options(mxviz_options INTERFACE -fPIC -fvisibility=hidden -fvisibility-inlines-hidden)

# The plug-in's folder lies beside libmxviz.so. Its name keeps one release from loading the plug-in of another.
set(MXVIZ_PLUGIN_FOLDER mxviz-${PROJECT_VERSION})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# mxviz_share_headers(NAME HEADER...): a precompiled header for other targets to reuse.
function(mxviz_share_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE mxviz_options)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

set(MXVIZ_COMMON_HEADERS
    <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set> <span> <string>
    <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)
mxviz_share_headers(mxviz_headers ${MXVIZ_COMMON_HEADERS})

# mxviz_module(USES module... LINKS library...): the current folder as the static library mxviz_<folder>.
# USES names exactly the modules whose headers it includes; tests/test_architecture.py checks that.
# It leaves out main.cpp and plugin/, which become a program and a shared library of their own.
function(mxviz_module)
  cmake_parse_arguments(PARSE_ARGV 0 MODULE "" "" "USES;LINKS")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|plugin/[^/]+)\\.cpp$")
  list(TRANSFORM MODULE_USES PREPEND mxviz_)
  set_property(GLOBAL APPEND PROPERTY MXVIZ_MODULES ${name})
  add_library(mxviz_${name} STATIC ${sources})
  target_link_libraries(mxviz_${name} PUBLIC ${MODULE_USES} PRIVATE mxviz_options ${MODULE_LINKS})
  target_precompile_headers(mxviz_${name} REUSE_FROM mxviz_headers)

  # In a unity build each folder is one unit, so which names can clash does not depend on how many files there are.
  set_target_properties(mxviz_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
