mxviz_module(USES diag graph infer io mxnet mxnet_ops onnx_io weights LINKS nlohmann_json::nlohmann_json)
