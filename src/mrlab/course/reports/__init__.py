"""The spreadsheets and pages that `mrlab grade` writes, and the folder that keeps them."""
