mxviz_module(USES lower)
