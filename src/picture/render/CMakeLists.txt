mxviz_module(USES diag layout scene LINKS PkgConfig::Graphviz ${CMAKE_DL_LIBS})

# plugin/ is the one library that links cairo and pango. cairo_files.cpp finds it by the two paths defined here.
file(GLOB plugin_sources CONFIGURE_DEPENDS plugin/*.cpp)
add_library(mxviz_cairo_plugin MODULE ${plugin_sources} canvas.cpp)
target_link_libraries(mxviz_cairo_plugin PRIVATE mxviz_options PkgConfig::Cairo PkgConfig::Graphviz
                                                 ${GRAPHVIZ_PANGO_PLUGIN})
set_target_properties(mxviz_cairo_plugin PROPERTIES PREFIX "" OUTPUT_NAME mxviz-cairo
                                                    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MXVIZ_PLUGIN_FOLDER})
install(TARGETS mxviz_cairo_plugin DESTINATION ${CMAKE_INSTALL_LIBDIR}/${MXVIZ_PLUGIN_FOLDER})
add_dependencies(mxviz_render mxviz_cairo_plugin)

file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(mxviz_render PRIVATE MXVIZ_PLUGIN_PATH="${MXVIZ_PLUGIN_FOLDER}/mxviz-cairo.so"
                                                MXVIZ_LIBDIR_FROM_BINDIR="${libdir_from_bindir}")
