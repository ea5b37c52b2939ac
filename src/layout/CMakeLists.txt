mxviz_module(USES scene LINKS PkgConfig::Graphviz ${GRAPHVIZ_DOT_PLUGIN} ${CMAKE_DL_LIBS})
