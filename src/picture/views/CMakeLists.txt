mxviz_module(USES diag diff graph infer mxnet_ops onnx_ops rewrite scene structure)
