mxviz_module(USES diag diff graph infer onnx_ops rewrite scene structure)
