mxviz_module(USES diag graph infer onnx_ops)
