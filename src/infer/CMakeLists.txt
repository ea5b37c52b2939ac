mxviz_module(USES graph onnx_ops)
