"""What is done to batches, and how they are getting on."""
