"""GuidedMoESummarizer, which writes a summary that key sentences steer."""
