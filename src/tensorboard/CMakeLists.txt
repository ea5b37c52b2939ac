mxviz_module(USES io views LINKS Boost::headers protobuf::libprotobuf)
