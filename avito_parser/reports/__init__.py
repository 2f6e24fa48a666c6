"""What is told of a batch: its rows, its columns and its exports."""
