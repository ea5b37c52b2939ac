mxviz_module(USES diag LINKS Boost::headers)
