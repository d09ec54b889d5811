"""The static files of the Hub's web page."""
