mxviz_module(USES graph io)
