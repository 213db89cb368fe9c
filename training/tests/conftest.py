import os

# ONNX Runtime reads this as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
