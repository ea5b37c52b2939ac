mxviz_module(USES diff model LINKS nlohmann_json::nlohmann_json)
