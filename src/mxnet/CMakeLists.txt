mxviz_module(USES mxnet_ops LINKS nlohmann_json::nlohmann_json)
