"""kmeans gives a plain loop's clusters, digit for digit."""

import random
import re

import pytest
from support.lesson_cases import lloyd
from support.lesson_runs import pipe, run_on_text

from mrlab.model.failure import JobFailed

TWO_CLUSTERS = ["1\t2\t1.0\t2.0", "2\t1\t9.5\t9.0"]


def clusters(folder, text, k, *arguments, **options):
    return sorted(run_on_text("kmeans", folder, text, arguments=["--k", str(k), *arguments], **options).lines)


def table(points):
    return "".join(",".join(map(str, point)) + "\n" for point in points)


@pytest.mark.parametrize(("seed", "k", "dimensions"), [(1, 1, 2), (2, 4, 1), (3, 12, 3)])
def test_points_with_no_clear_clusters(seed, k, dimensions, tmp_path):
    rng = random.Random(seed)
    points = [tuple(rng.uniform(-1, 1) for _ in range(dimensions)) for _ in range(150)]
    options = {"reducers": 2, "properties": {"mapreduce.job.maps": "3"}}
    assert clusters(tmp_path, table(points), k, **options) == sorted(lloyd(points, k))


def test_more_points_than_the_sample_give_the_blobs_in_any_order_and_splits(tmp_path):
    rng = random.Random(4)
    points = [(rng.gauss(20 * blob, 1), rng.gauss(0, 1)) for blob in range(4) for _ in range(500 + 100 * blob)]
    found = clusters(tmp_path, table(points), 4)
    assert sorted(int(line.split("\t")[1]) for line in found) == [500, 600, 700, 800]
    rng.shuffle(points)
    assert clusters(tmp_path, table(points), 4, reducers=3, properties={"mapreduce.job.maps": "5"}) == found


def test_fewer_different_points_than_clusters(tmp_path):
    assert clusters(tmp_path, "0,1\n-0.0,1.00\n5,5\n", 3) == ["1\t2\t0.0\t1.0", "2\t1\t5.0\t5.0"]


def test_a_cluster_with_no_points_keeps_its_centre(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "centres.txt").write_text("1\t1\t0.0\n2\t1\t50.0\n")
    sums = pipe("kmeans", "1\n2\n", script="assign_mapper.py").stdout
    assert pipe("kmeans", sums, script="centre_reducer.py").stdout == "1\t2\t1.5\n2\t0\t50.0\n"


@pytest.mark.parametrize(
    "text",
    [
        "x1 x2\n1   1.5\n 1 2.5\n9.5 9\n",
        "# x y in 2 columns\n1 １．５\n1 2.5\n9.5 9\n",
        "x;y\n1;1,5\n1;2,5\n9,5;9\n",
        "(1, 1.5)\n(1, 2.5)\n[9.5, 9]\n",
        "name,x,y,kind\np1,1,1.5,low\np2,1,25e-1,low\np3,9.5,9,high\n",
    ],
)
def test_forms_of_a_point(text, tmp_path):
    assert clusters(tmp_path, text, 2) == TWO_CLUSTERS


@pytest.mark.parametrize(
    "text",
    [
        "id,x,y\n1,1,1.5\n200,1,2.5\n3,9.5,9\n",
        ",x,y\n0,1,1.5\n1,1,2.5\n2,9.5,9\n",
        "x,y,label\n1,1.5,0\n1,2.5,90\n9.5,9,1\n",
    ],
)
def test_advice_on_a_column_that_is_no_coordinate_leads_to_the_result(text, tmp_path):
    with pytest.raises(JobFailed) as failed:
        clusters(tmp_path, text, 2)
    assert clusters(tmp_path, text, 2, *re.search(r"`-- (.*?)`", str(failed.value))[1].split()) == TWO_CLUSTERS


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("1,2,3", "different numbers of coordinates"),
        ("1,oops", "different numbers of coordinates"),
        ("1,NaN", "'NaN' is not a number"),
        (",2", "'' is not a number"),
        ("1,2kg", "'2kg' is not a number"),
        ("1,1e999", "too large"),
        ("1,000;2", "decimals or thousands"),
        ("a\t1,2", "one number or two"),
        ("Total,4,6", "a row of totals"),
    ],
)
def test_a_bad_point_fails_the_job(line, reason, tmp_path):
    with pytest.raises(JobFailed, match=reason):
        clusters(tmp_path, f"1,2\n3,4\n{line}\n", 2)
