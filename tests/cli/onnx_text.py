"""Writes small ONNX files from ONNX's own text form."""

import onnx
import onnx.parser


def saved(path, inputs, body, opset=17):
    """`body` is ONNX's text form. It makes y, and may write a constant in place: Add(x, {float 3})."""
    constants = []
    while "{" in body:
        start, end = body.index("{"), body.index("}")
        kind, _, values = body[start + 1 : end].partition(" ")
        constants.append(f"{kind} k{len(constants)} = {{{values}}}")
        body = f"{body[:start]}k{len(constants) - 1}{body[end + 1 :]}"
    text = f"net ({inputs}) => (float y) <{', '.join(constants)}> {{ {body.replace(';', ' ')} }}"
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]>' + text.replace("<>", ""))
    model.graph.output[0].ClearField("type")
    onnx.save(model, path)
    return path
