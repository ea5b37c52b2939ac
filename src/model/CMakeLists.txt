mxviz_module(USES infer io mxnet)
