mxviz_module(USES rewrite)
