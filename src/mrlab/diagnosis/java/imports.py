"""Knows where the classes that MapReduce programs use belong, and finds imports that name another place."""

import re
from collections.abc import Iterator

from mrlab.diagnosis.java.sources import Code

_HADOOP = "org.apache.hadoop"
_JAVA_CLASSES = {
    "java.io": "IOException BufferedReader FileReader InputStreamReader DataInput DataOutput File FileInputStream",
    "java.net": "URI URISyntaxException",
    "java.text": "SimpleDateFormat DecimalFormat ParseException",
    "java.util": "StringTokenizer ArrayList List LinkedList HashMap Map HashSet Set TreeMap TreeSet Iterator Arrays "
    "Collections Comparator PriorityQueue Random Scanner",
    "java.util.regex": "Pattern Matcher",
}
_COMMON_CLASSES = {
    "conf": "Configuration Configured",
    "fs": "Path FileSystem FileStatus FSDataInputStream FSDataOutputStream",
    "io": "Text IntWritable LongWritable DoubleWritable FloatWritable BooleanWritable BytesWritable NullWritable "
    "MapWritable ArrayWritable Writable WritableComparable WritableComparator SequenceFile IOUtils",
    "util": "Tool ToolRunner GenericOptionsParser",
}
_INPUT = "FileInputFormat TextInputFormat KeyValueTextInputFormat SequenceFileInputFormat FileSplit"
_OUTPUT = "FileOutputFormat TextOutputFormat SequenceFileOutputFormat"
_NEW_API = {
    "mapreduce": "Job Mapper Reducer Partitioner",
    "mapreduce.lib.input": f"{_INPUT} MultipleInputs NLineInputFormat",
    "mapreduce.lib.output": f"{_OUTPUT} MultipleOutputs LazyOutputFormat",
    "mapreduce.lib.partition": "HashPartitioner TotalOrderPartitioner",
}
_OLD_API = {
    "mapred": f"JobConf JobClient MapReduceBase OutputCollector Reporter Mapper Reducer Partitioner {_INPUT} {_OUTPUT}",
    "mapred.lib": "MultipleInputs MultipleOutputs NLineInputFormat HashPartitioner TotalOrderPartitioner",
}
_USES_OLD_API = re.compile(r"\b(JobClient|MapReduceBase|OutputCollector)\b(?!;)")


def right_import(name: str, source: str) -> str | None:
    """Returns the full name of a well-known class, in the one of Hadoop's two APIs that this source uses."""
    hadoop = _COMMON_CLASSES | (_OLD_API if _USES_OLD_API.search(source) else _NEW_API)
    packages = _JAVA_CLASSES | {f"{_HADOOP}.{package}": names for package, names in hadoop.items()}
    return next((f"{package}.{name}" for package, names in packages.items() if name in names.split()), None)


def wrong_imports(file: Code) -> Iterator[tuple[Code, str, str]]:
    """Yields each import of a well-known name from another package, with the name that it has and the usual one."""
    for line, found in file.matches(r"\bimport\s+([\w.]+\.(\w+))\s*;"):
        right = right_import(found[2], file.whole)
        if right and right != found[1]:
            yield line, found[1], right


def are_of_two_apis(one: str, other: str) -> bool:
    return {name.removeprefix(f"{_HADOOP}.").partition(".")[0] for name in (one, other)} == {"mapred", "mapreduce"}
