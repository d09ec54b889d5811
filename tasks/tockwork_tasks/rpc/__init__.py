"""What the Hub says about itself."""
