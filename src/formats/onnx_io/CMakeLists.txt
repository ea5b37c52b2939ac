mxviz_module(USES diag graph io onnx_ops LINKS Boost::headers ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
