mxviz_module(USES cost diag diff infer io json mxnet_ops names weights)
