"""What a job is and what running it gives. Nothing here knows an engine."""
