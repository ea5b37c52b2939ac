mxviz_module(USES infer mxnet weights LINKS nlohmann_json::nlohmann_json)
