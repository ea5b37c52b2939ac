mxviz_module(USES diag graph io weights LINKS nlohmann_json::nlohmann_json)
