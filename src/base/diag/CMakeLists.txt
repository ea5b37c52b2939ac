mxviz_module()
