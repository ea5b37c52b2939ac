mxviz_module(USES diag graph layout render scene structure views)
