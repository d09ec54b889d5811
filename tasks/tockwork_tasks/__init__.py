"""The Hub's namespaces, one folder each."""
