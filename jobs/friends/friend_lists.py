"""Reads lines such as `tom,hello,hadoop,cat` or `tom:hello,hadoop,cat`: a person, and then their friends."""

from argparse import ArgumentParser
from collections.abc import Iterator

from input_lines import Skip, read_table
from name_lists import ListParser, add_list_options, is_several_words


def read_friend_lists() -> Iterator[tuple[str, list[str]]]:
    arguments = ArgumentParser()
    add_list_options(arguments)
    lists = ListParser(arguments.parse_args(), "a person and then only friends", "person,friends")

    def parse(line: str, at_top: bool) -> tuple[str, list[str]]:
        person, others = lists.parse(line, at_top)
        if friends := [name for name in others if name != person]:
            return person, friends
        if not others and is_several_words(line):
            raise Skip("it lists no friend. If spaces separate the names, run with `-- --spaces`")
        raise Skip("it lists no friend")

    return read_table(parse)
