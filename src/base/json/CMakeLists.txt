mxviz_module(USES graph LINKS nlohmann_json::nlohmann_json)
