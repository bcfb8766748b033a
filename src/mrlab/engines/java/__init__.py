"""What every engine needs to run a Java step: its jar, and its driver's arguments and settings."""
