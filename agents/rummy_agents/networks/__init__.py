"""Agent files: ONNX models that play without torch."""
