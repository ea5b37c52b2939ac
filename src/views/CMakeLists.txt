mxviz_module(USES diff infer rewrite scene structure)
