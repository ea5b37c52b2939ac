mxviz_module(USES graph io LINKS nlohmann_json::nlohmann_json)
