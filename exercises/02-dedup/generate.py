"""Makes two lists of visits that overlap."""

from random import Random


def generate(random: Random, size: int) -> dict[str, list[str]]:
    days = [f"2024-{random.randint(1, 12):02}-{day:02}" for day in random.sample(range(1, 29), 2 + size // 40)]
    users = [f"u{number}" for number in random.sample(range(1, 100), 2 + size // 20)]
    both, twice = f"{days[0]} {users[0]}", f"{days[0]} {users[1]}"
    # The files take these in turn. Lines repeat across the files and within one, and others only look alike.
    lines = [both, both, twice, f"{days[1]} {users[0]}", twice, both.upper(), f"{both}0"][:size]
    lines += [f"{random.choice(days)} {random.choice(users)}" for _ in range(size - len(lines))]
    app, web = lines[::2], lines[1::2]
    random.shuffle(app)
    random.shuffle(web)
    return {"app.txt": app, "web.txt": web}


def large_key(random: Random) -> dict[str, list[str]]:
    """One day has 10,000 visitors, and one of them comes 10,000 times."""
    visits = [f"2024-11-11 u{number}" for number in random.sample(range(1_000_000), 10_000)]
    return {"app.txt": visits, "web.txt": visits[:1] * 10_000}
