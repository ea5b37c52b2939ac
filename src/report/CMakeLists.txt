mxviz_module(USES diag diff infer io json model mxnet_ops weights LINKS nlohmann_json::nlohmann_json)
