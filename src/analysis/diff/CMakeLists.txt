mxviz_module(USES arithmetic diag graph infer onnx_ops rewrite)
