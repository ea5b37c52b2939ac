mxviz_module(USES diag diff graph json layout onnx_ops render scene views weights)

# The page's modules become one script, so their top-level names must differ. main.js comes last, as it runs the others.
file(GLOB modules CONFIGURE_DEPENDS page/*.js)
list(FILTER modules EXCLUDE REGEX "/(data|main)\\.js$")
list(APPEND modules ${CMAKE_CURRENT_SOURCE_DIR}/page/main.js)
set(script "")
foreach(module IN LISTS modules)
  file(READ ${module} text)
  string(REGEX REPLACE "(^|\n)import [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  # Every page carries the script, so its comments and its indentation are left out.
  string(REGEX REPLACE "/\\*\\*([^*]|\\*[^/])*\\*/|(^|\n) *// [^\n]*" "" text "${text}")
  string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")
  string(APPEND script "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${module})
endforeach()
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/page.js)
file(CONFIGURE OUTPUT ${bundle} CONTENT "@script@" @ONLY)

# The content security policy admits that script and the style sheet by their hashes, and nothing else.
set(files page/page.html)
foreach(path ${bundle} ${CMAKE_CURRENT_SOURCE_DIR}/page/page.css)
  cmake_path(GET path FILENAME name)
  file(SHA256 ${path} hash)
  file(CONFIGURE OUTPUT ${name}.sha256 CONTENT "${hash}")
  list(APPEND files ${path} ${CMAKE_CURRENT_BINARY_DIR}/${name}.sha256)
endforeach()
mxviz_embed(mxviz_viewer kPage ${files})
