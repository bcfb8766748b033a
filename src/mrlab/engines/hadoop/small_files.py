"""Says what input of many small files will cost on a cluster, before the job starts."""

from mrlab.engines.hadoop.cluster import Cluster, LabCluster
from mrlab.model.errors import UsageError
from mrlab.model.job import JavaStep, Job, Step

_MANY_FILES = 100
_SMALL_BYTES = 4 << 20
# This is the CPU time of a map task with next to no input, as `bench/upload.py --mappers 10` measures it.
_TASK_CPU_SECONDS = 2
# These give each file at least one split. What any other input format does is up to its code.
_SPLIT_EACH_FILE = ("TextInputFormat", "KeyValueTextInputFormat", "SequenceFileAsTextInputFormat")


def small_files_note(job: Job, cluster: Cluster) -> str | None:
    """Speaks of the step that reads the most small files, if they are many."""
    small = {each.name: sum(file.path.stat().st_size < _SMALL_BYTES for file in each.files) for each in job.inputs}

    def read_by(step: Step) -> int:
        names = step.reads or (small if step is job.steps[0] else ())
        return sum(small.get(name, 0) for name in names)

    step = max(job.steps, key=read_by)
    if (files := read_by(step)) < _MANY_FILES or not _may_start_a_jvm_for_each_file(step):
        return None
    unless = "Unless the driver's input format combines files, " if isinstance(step, JavaStep) else ""
    lines = [
        f"The input has {files:,} small files. {unless}Hadoop starts a map task for each, in a JVM of its own.",
    ]
    if isinstance(cluster, LabCluster):
        lines.append(
            f"In mrlab's benchmark such a task costs about {_TASK_CPU_SECONDS} s of CPU time, however small its file. "
            f"At that rate these cost {files * _TASK_CPU_SECONDS / 60:,.0f} minutes, divided among the lab's cores."
        )
    if _runs_locally(job):
        lines.append("--on local starts no JVM, and the job still sees each file's name.")
    join = "join them into a few large ones"
    if isinstance(step, JavaStep):
        join += ", or have the driver use CombineTextInputFormat"
    lines.append(f"If the job need not tell the files apart, {join}.")
    return "\n  ".join(lines)


def _may_start_a_jvm_for_each_file(step: Step) -> bool:
    if "mapreduce.job.ubertask.maxmaps" in step.properties:  # The user has asked for tasks that share a JVM.
        return False
    input_format = None if isinstance(step, JavaStep) else step.options.get("-inputformat")
    return not input_format or input_format.rpartition(".")[2] in _SPLIT_EACH_FILE


def _runs_locally(job: Job) -> bool:
    from mrlab.engines.local.conditions import Conditions
    from mrlab.engines.local.engine import refuse_remote_input
    from mrlab.engines.local.plan import make_plan

    try:
        refuse_remote_input(job)
        for step in job.steps:
            make_plan(step, Conditions())
    except UsageError:
        return False
    return True
