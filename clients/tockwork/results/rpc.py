"""The results of rpc.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""
