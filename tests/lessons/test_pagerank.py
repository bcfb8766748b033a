"""pagerank converges to networkx's ranks."""

import networkx
import pytest
from support.lesson_cases import networkx_ranks
from support.lesson_runs import DATA, run_on_text

import mrlab
from mrlab.model.failure import JobFailed

SPLIT_UP = {"reducers": 3, "properties": {"mapreduce.job.maps": "3"}}


def ranks(outcome):
    return {page: float(rank) for page, rank in (line.split("\t") for line in outcome.lines)}


@pytest.mark.parametrize(
    ("seed", "pages", "links", "damping"), [(1, 12, 16, 0.85), (2, 300, 600, 0.85), (3, 40, 90, 0.5)]
)
def test_random_graphs_with_cycles_and_dangling_pages(seed, pages, links, damping, tmp_path):
    graph = networkx.relabel_nodes(networkx.gnm_random_graph(pages, links, seed=seed, directed=True), str)
    graph.add_edges_from([("0", "0"), ("0", "1"), ("1", "0"), ("1", "999")])  # Page 999 dangles.
    text = "\n".join([*networkx.generate_edgelist(graph, data=False), *networkx.isolates(graph)])
    found = ranks(run_on_text("pagerank", tmp_path, text, arguments=["--damping", str(damping)]))
    assert found == pytest.approx(networkx_ranks(graph, damping), rel=2e-5)
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_the_sample_takes_the_readmes_rounds_and_gives_the_same_digits_however_it_is_split():
    graph = networkx.read_adjlist(DATA / "links.csv", delimiter=",", create_using=networkx.DiGraph)
    outcome = mrlab.run("pagerank", on="local")
    assert ranks(outcome) == pytest.approx(networkx_ranks(graph), rel=1e-5)
    assert len(outcome.steps) == 1 + 14 + 1
    assert mrlab.run("pagerank", on="local", **SPLIT_UP).lines == outcome.lines


@pytest.mark.parametrize(
    "text",
    [
        "# Directed graph: a ring\n# FromNodeId\tToNodeId\n1\t2\n2\t1\n",
        "source,target\n1,2\n2,1\n1,2\n",
        "```csv\n1,2\n2,1\n```\n",
        "1: 2\n2: 1\n",
        "1 -> 2\n2 -> 1\n",
    ],
)
def test_forms_of_a_graph(text, tmp_path):
    assert run_on_text("pagerank", tmp_path, text).lines == ["1\t0.5", "2\t0.5"]


def test_words_between_spaces_are_one_page_or_several_as_the_user_says(tmp_path):
    with pytest.raises(JobFailed, match="one page or several"):
        run_on_text("pagerank", tmp_path, "new york\n")
    assert run_on_text("pagerank", tmp_path, '"new york"\n').lines == ["new york\t1"]
    assert list(ranks(run_on_text("pagerank", tmp_path, "new york\n", arguments=["--spaces"]))) == ["york", "new"]


def test_a_title_above_a_heading_is_not_taken_for_a_page(tmp_path):
    text = "Links\nfrom,to\n1,2\n2,1\n"
    with pytest.raises(JobFailed, match="'Links' stands above this heading"):
        run_on_text("pagerank", tmp_path, text)
    assert run_on_text("pagerank", tmp_path, text, skip_lines=1).lines == ["1\t0.5", "2\t0.5"]


@pytest.mark.parametrize("option", [["--damping", "1"], ["--damping", "nan"], ["--tolerance", "0"]])
def test_options_that_cannot_converge_are_refused(option):
    with pytest.raises(JobFailed, match=f"{option[0]} must be"):
        mrlab.run("pagerank", on="local", arguments=option)
