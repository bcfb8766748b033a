import sys

amounts = [int(line.split(",")[3]) for line in sys.stdin]
if amounts:
    print("largest", max(amounts), sep="\t")
