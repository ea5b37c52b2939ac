mxviz_module(USES diag LINKS LibArchive::LibArchive)
