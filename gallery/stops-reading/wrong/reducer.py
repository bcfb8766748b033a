import sys

for number, line in enumerate(sys.stdin):
    print(line, end="")
    if number == 0:
        break
