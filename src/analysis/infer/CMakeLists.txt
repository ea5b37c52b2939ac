mxviz_module(USES diag graph onnx_ops)
