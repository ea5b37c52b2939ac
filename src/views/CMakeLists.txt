mxviz_module(USES infer rewrite scene structure)
