"""Reads either table, and finds the customer's id in each row."""

import re
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import dataclass

from columns import DETAIL, ID_COLUMN, PERSON, column_index, refuse_unknown_heading
from input_lines import Heading, Skip, WrongLayout, read_table
from table_fields import as_column_name, as_name, split_row

CUSTOMER = re.compile(r"customer|cust|client|user|buyer|member|客户|顾客|用户|会员")
OWN_ID = re.compile(r"id|number|key|编号")
CUSTOMER_ID = re.compile(rf"({CUSTOMER.pattern})({OWN_ID.pattern}|no)|[cu]id")
OTHER_COLUMN = re.compile(r"order|item|product|city|country|address|email|订单号?|商品|城市")
KNOWN_COLUMN = re.compile(
    "|".join(name.pattern for name in (CUSTOMER, OWN_ID, CUSTOMER_ID, OTHER_COLUMN, PERSON, DETAIL))
)
NUMBER_OR_CODE = re.compile(r"\D?\d.*")  # 1001, c7 and 2024-01-05 are values. A heading may have `address2`.
WHOLE_FLOAT = re.compile(r"^(\d+)\.0$")  # pandas writes the id 7 as 7.0 if its column has a gap.


@dataclass
class Table:
    option: str
    key_column: int
    # These match the names that a heading may give the key's column, the likeliest first.
    key_names: list[re.Pattern[str]]
    key_was_given: bool = False

    def read(self) -> Iterator[tuple[str, list[str]]]:
        """Yields each row's key and all its fields."""
        return read_table(self.parse)

    def parse(self, line: str, at_top: bool) -> tuple[str, list[str]]:
        fields = [as_name(field) for field in split_row(line)]
        if is_heading(fields, self.key_column):
            self.check_heading(fields)
            raise Heading
        if len(fields) <= self.key_column:
            raise ValueError(f"it has no column {self.key_column + 1}, where the customer's id is expected")
        if at_top and not self.key_was_given:
            layout = f"such that column {self.key_column + 1} is the customer's id, or as `-- {self.option}` says"
            refuse_unknown_heading(fields, layout, "order," * self.key_column + "customer,name")
        if not fields[self.key_column]:
            raise Skip("it has no customer id")
        return WHOLE_FLOAT.sub(r"\1", fields[self.key_column]), fields

    def check_heading(self, heading: list[str]) -> None:
        """Stops unless the user or the heading confirms the key's column, since a wrong one may match by chance."""
        if self.key_was_given:
            return
        names = [as_column_name(field) for field in heading]
        found = [index for pattern in self.key_names for index, name in enumerate(names) if pattern.fullmatch(name)]
        if not found:
            raise WrongLayout(
                "this heading does not say which column is the customer's id. "
                f"Give its number after `--` at the end of the command, as in `-- {self.option} {self.key_column + 1}`"
            )
        if found[0] != self.key_column:
            raise WrongLayout(
                f"this heading has the customer's id in column {found[0] + 1}, not {self.key_column + 1}. "
                f"Say so after `--` at the end of the command: `-- {self.option} {found[0] + 1}`"
            )


def describe_tables() -> tuple[Table, Table]:
    """Returns the orders and the customers, as the job's arguments describe them."""
    orders = Table("--order-key", 1, [CUSTOMER_ID, CUSTOMER])
    customers = Table("--customer-key", 0, [CUSTOMER_ID, OWN_ID, CUSTOMER])
    parser = ArgumentParser()
    parser.add_argument(orders.option, type=column_index, metavar="COLUMN")
    parser.add_argument(customers.option, type=column_index, metavar="COLUMN")
    given = parser.parse_args()
    for table, column in ((orders, given.order_key), (customers, given.customer_key)):
        if column is not None:
            table.key_column, table.key_was_given = column, True
    return orders, customers


def is_heading(fields: list[str], key_column: int) -> bool:
    """A value may equal a column's name, as the role `customer` does. So it takes two, or one in the key's column."""
    if any(NUMBER_OR_CODE.fullmatch(field) for field in fields):
        return False
    named = [
        index
        for index, field in enumerate(fields)
        if ID_COLUMN.fullmatch(field) or KNOWN_COLUMN.fullmatch(as_column_name(field))
    ]
    return key_column in named or len(named) >= 2
