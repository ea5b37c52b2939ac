mxviz_module(USES diag layout scene LINKS PkgConfig::Graphviz ${CMAKE_DL_LIBS})
