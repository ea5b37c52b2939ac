mxviz_module(USES infer scene structure)
