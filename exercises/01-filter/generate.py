"""Makes a web server's log."""

from random import Random

PAGES = ["/", "/cart", "/help", "/login", "/pay", "/search"]
STATUSES = [200, 200, 200, 200, 301, 304, 403, 404, 500, 502, 503]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    def request(status: int, page: str = "", sent: int = 0) -> str:
        time = f"{random.randrange(24):02}:{random.randrange(60):02}:{random.randrange(60):02}"
        return f"{time},{page or random.choice(PAGES)},{status},{sent or random.randint(1, 9000)}"

    error = request(random.choice([502, 503, 504]))
    # These catch a search of the whole line, a wrong end of the range, and the loss of a repeated line.
    lines = [error, request(200, sent=500), request(500), request(404, "/item/503"), error, request(499), request(599)]
    lines = lines[:size] + [request(random.choice(STATUSES)) for _ in range(size - len(lines))]
    return {"access.csv": sorted(lines)}
