mxviz_module(USES infer onnx_ops)
