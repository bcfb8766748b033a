"""Loops, named inputs, and files that lie in HDFS, on each way to Hadoop."""

import secrets

import pytest

pytestmark = pytest.mark.cluster

LOOPS = {
    "job/job.toml": """
        [input]
        plus = ["plus.txt"]
        minus = ["minus.txt"]

        [[step]]
        name = "difference"
        reads = ["plus", "minus"]
        mapper = "sign.py"
        reducer = "add.py"

        [[step]]
        reads = ["difference"]
        mapper = "count_down.py"
        reducers = 0
        repeat = 9
        until_zero = "Count down.left"

        [[step]]
        mapper = "append.py"
        reducers = 0
        side_output = "so-far.txt"
        repeat = 2
    """,
    "job/plus.txt": "5\n",
    "job/minus.txt": "2\n",
    "job/so-far.txt": "start\n",
    "job/sign.py": """
        import os, sys
        for line in sys.stdin:
            print("n", -int(line) if "minus" in os.environ["mapreduce_map_input_file"] else int(line), sep="\\t")
    """,
    "job/add.py": "import sys\nprint(sum(int(line.split()[1]) for line in sys.stdin), 'folders', sep='\\t')",
    # Each round notes how many folders of this step there are in HDFS while it runs.
    "job/count_down.py": """
        import os, subprocess, sys
        run = os.environ["mapreduce_output_fileoutputformat_outputdir"].rpartition("/output")[0]
        for line in sys.stdin:
            left, notes = line.rstrip("\\n").split("\\t")
            listing = subprocess.run(["hadoop", "fs", "-ls", run], capture_output=True, text=True, check=True).stdout
            print(int(left) - 1, f"{notes} {listing.count('/output2')}", sep="\\t")
            print(f"reporter:counter:Count down,left,{int(left) - 1}", file=sys.stderr)
    """,
    "job/append.py": """
        import sys
        for line in sys.stdin:
            print(open("so-far.txt").read().strip(), "+", line.strip().replace("\\t", " "))
    """,
}


def test_loops_give_the_right_result_and_keep_only_the_last_round_in_hdfs(cluster_user):
    cluster_user.write(LOOPS)
    done = cluster_user.mrlab("run", "job", "-D", "mapreduce.job.maps=1")
    assert done.stdout == "start + 0 folders 1 2 2 + 0 folders 1 2 2\t\n"


def test_a_file_argument_and_a_raw_mappers_input_are_read_from_hdfs(cluster_user, lab):
    folder = f"/{secrets.token_hex(4)}/day=1"
    stop_words, text = lab.put(f"{folder}/stop, 100%.txt", "the\n"), lab.put(f"{folder}/a b.txt", "the x y")
    job = """
        from mrjob.job import MRJob

        class Words(MRJob):
            def configure_args(self):
                super().configure_args()
                self.add_file_arg("--stop")

            def mapper_raw(self, path, uri):
                stop = open(self.options.stop).read().split()
                yield uri.rpartition("/")[2], [word for word in open(path).read().split() if word not in stop]

        if __name__ == "__main__":
            Words.run()
    """
    cluster_user.write({"job/job.toml": '[[step]]\nmrjob = "words.py"', "job/words.py": job})
    done = cluster_user.mrlab("run", "job", text, "--", "--stop", stop_words)
    assert done.stdout == '"a b.txt"\t["x", "y"]\n'
