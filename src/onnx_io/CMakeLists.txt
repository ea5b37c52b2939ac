mxviz_module(USES io lower onnx_ops rewrite LINKS Boost::headers ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
