mxviz_module(USES diag infer model)
