"""workflow.*"""
