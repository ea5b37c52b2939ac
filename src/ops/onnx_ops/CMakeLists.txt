mxviz_module(USES arithmetic diag graph)
