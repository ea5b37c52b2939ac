mxviz_module(USES io lower onnx_ops rewrite LINKS ONNX::onnx protobuf::libprotobuf)
