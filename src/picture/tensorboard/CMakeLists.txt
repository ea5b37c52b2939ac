mxviz_module(USES diag graph infer io structure views LINKS Boost::headers protobuf::libprotobuf)
