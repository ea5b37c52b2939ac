mxviz_module(USES diag graph scene LINKS PkgConfig::Graphviz ${GRAPHVIZ_DOT_PLUGIN})
