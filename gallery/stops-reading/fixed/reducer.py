import sys

for number, line in enumerate(sys.stdin):
    if number == 0:
        print(line, end="")
