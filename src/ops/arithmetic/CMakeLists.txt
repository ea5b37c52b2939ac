mxviz_module(USES graph)
