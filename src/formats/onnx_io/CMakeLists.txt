mxviz_module(USES diag graph infer io onnx_ops rewrite
             LINKS Boost::headers ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
