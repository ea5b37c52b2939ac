mxviz_module(USES infer mxnet onnx_io weights LINKS nlohmann_json::nlohmann_json)
