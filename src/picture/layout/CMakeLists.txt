mxviz_module(USES diag graph scene LINKS PkgConfig::Graphviz ${GRAPHVIZ_DOT_PLUGIN} ${CMAKE_DL_LIBS})
