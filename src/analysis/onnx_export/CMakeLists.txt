mxviz_module(USES check diag graph infer io model onnx_io onnx_ops rewrite sources weights)
