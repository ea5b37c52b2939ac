mxviz_module(USES diag graph io LINKS nlohmann_json::nlohmann_json)
file(GLOB styles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/styles/*.json)
mxviz_embed(mxviz_scene kStyles ${styles})
