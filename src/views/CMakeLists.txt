mxviz_module(USES infer structure)
