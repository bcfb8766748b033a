"""Makes a table of customers and a table of their orders."""

from random import Random

PLACES = ["Corner", "Garden", "Harbour", "Hill", "Market", "Park", "River", "Station"]
TRADES = ["Bakery", "Books", "Cafe", "Garage", "Hotel", "School"]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    ids = random.sample(range(1, 100), min(1 + size // 5, 40))
    names = [f"{random.choice(PLACES)} {random.choice(TRADES)}" for _ in ids]
    if len(ids) > 3:
        names[2] = names[0]
    # The last customer orders nothing, unless it is the only one.
    buyers = ids[:-1] or ids
    # These ids are no customer's. Each sorts after a customer's, as text and as a number, and starts like it.
    unknown = [buyer * 100 + random.randrange(100) for buyer in buyers[:3]]
    count = max(1, size - len(ids))
    ordering = [buyers[0], unknown[0], buyers[0], *buyers[1:3], *unknown[1:]][:count]
    ordering += random.choices(buyers, k=count - len(ordering))

    amounts = [random.randint(1, 500) for _ in ordering]
    if count > 2:
        amounts[2] = amounts[0]
    # Orders and customers have numbers from one range, and a reducer cannot tell them apart by that.
    rows = sorted(zip(random.sample(range(1, 100 + count), count), ordering, amounts, strict=True))
    return {
        "customers.csv": [f"{customer},{name}" for customer, name in zip(ids, names, strict=True)],
        "orders.csv": [f"{order},{customer},{amount}" for order, customer, amount in rows],
    }


def large_key(random: Random) -> dict[str, list[str]]:
    """One customer has 20,000 orders."""
    large, small = random.sample(range(1, 100), 2)
    orders = [f"{order},{large},{random.randint(1, 500)}" for order in range(2, 20_002)]
    return {"customers.csv": [f"{large},Park Hotel", f"{small},Hill Cafe"], "orders.csv": [f"1,{small},25", *orders]}
