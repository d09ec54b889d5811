"""Making the Hub match a plan of puts, which owns what it stores."""
