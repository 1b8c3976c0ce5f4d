"""Record in, result out. Travels to the Hub as remote code."""
