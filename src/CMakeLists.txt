mxviz_add_subfolders()
