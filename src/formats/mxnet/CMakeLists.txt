mxviz_module(USES diag graph mxnet_ops LINKS nlohmann_json::nlohmann_json)
