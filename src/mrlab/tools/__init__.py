"""What users do with jobs: load, run, diagnose, check, explain and serve them."""
