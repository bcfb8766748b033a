"""The shuffle for large input, on Arrow and NumPy. Importing them is slow, so small input never comes here."""
