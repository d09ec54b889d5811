"""The tasks' results, a module for each namespace.

Generated from the schemas by scripts/generate.py. Do not edit.
"""
