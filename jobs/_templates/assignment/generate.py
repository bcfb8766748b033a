"""Makes the input on which work is marked. The solution's result on it is the expected one."""

from random import Random

STATIONS = ["airport", "bridge", "forest", "harbour", "island", "lake", "park", "valley"]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    """Returns each file's lines, without line ends, by the file's name.

    Draw only from `random`, so that a seed repeats the input. A student's examples come from sizes as small as 2.
    """
    # Put in a case for each mistake that must cost marks, and do not leave it to chance.
    # The first two catch a comparison of text, and the third a maximum that starts at 0.
    lines = [f"coast,{random.randint(4, 9)}", f"coast,{random.randint(10, 39)}", f"summit,{random.randint(-30, -1)}"]
    lines = lines[:size] + [f"{random.choice(STATIONS)},{random.randint(-20, 40)}" for _ in range(size - len(lines))]
    random.shuffle(lines)
    return {"readings.csv": lines}


def large_key(random: Random) -> dict[str, list[str]]:
    """Returns about 60,000 lines, nearly all of one key. Only the criterion `memory` needs this."""
    return {"readings.csv": [f"coast,{random.randint(-20, 40)}" for _ in range(60_000)]}
