mxviz_module(USES diag graph infer io onnx_io onnx_ops)
