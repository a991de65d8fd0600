"""How often `diagnose` is right, on model-labelled runs: python -m benchmarks.diagnosis"""
