"""Reads lines such as `home,about,blog`: a page, and then the pages that it links to."""

from collections.abc import Iterator

from input_lines import Heading, read_table
from name_lists import ListParser, is_several_words
from options import read_options


def read_link_lists() -> Iterator[tuple[str, list[str]]]:
    options = read_options()
    lists = ListParser(options, "a page and then only the pages that it links to", "page,links")

    # While the file has had only lone names, they may be pages with no links, or a title above a heading.
    lone_names: list[str] = []

    def parse(line: str, at_top: bool) -> tuple[str, list[str]]:
        try:
            page, links = lists.parse(line, at_top or bool(lone_names))
        except Heading:
            if lone_names:
                raise ValueError(
                    f"{lone_names[0]!r} stands above this heading, so it may be a title. Drop it with --skip-lines N"
                ) from None
            raise
        if links:
            lone_names.clear()
        elif at_top:
            lone_names.append(page)
        if not links and not options.separator and is_several_words(page) and is_several_words(line):
            raise ValueError(
                "this may be one page or several. Quote it if it is one. "
                "If it is several, put commas between them, or run with `-- --spaces`"
            )
        return page, links

    return read_table(parse)
