mxviz_module(USES graph mxnet_ops)
