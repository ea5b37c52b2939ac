mxviz_module(USES diag diff json layout render scene views weights)

# The page's modules become one script, in this order, so their top-level names must differ. The content security
# policy admits that script and the style sheet by their hashes, and nothing else.
set(script "")
foreach(module dom model compose paint stage search panel walk app main)
  file(READ page/${module}.js text)
  string(REGEX REPLACE "(^|\n)import [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${module}.js)
endforeach()
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/page.js)
file(CONFIGURE OUTPUT ${bundle} CONTENT "@script@" @ONLY)
file(SHA256 ${bundle} script_hash)
file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/page/page.css style_hash)
file(CONFIGURE OUTPUT page.sha256 CONTENT "${script_hash}${style_hash}")
mxviz_embed(mxviz_viewer kPage page/page.html page/page.css ${bundle} ${CMAKE_CURRENT_BINARY_DIR}/page.sha256)
