mxviz_module(USES diag graph infer mxnet_ops)
