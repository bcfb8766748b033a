"""Gives a Java driver exactly its arguments, and everything else through its configuration."""

import re
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

from mrlab.model.errors import UsageError
from mrlab.model.job import JavaStep

# Every Configuration reads a file of this name from the class path, in Hadoop 2 and 3. Options such as -D would reach
# only a driver that passes them to ToolRunner, and any other would take them for its input and output.
SETTINGS_FILE = "mrlab-settings/hadoop-site.xml"

# Many a hadoop-env.sh sets HADOOP_CLASSPATH anew. The boot class path survives that, but makes the JVM start slowly.
USE_SETTINGS = """\
settings=$PWD/mrlab-settings
export HADOOP_CLASSPATH=$settings${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}
[[ $(hadoop classpath) == *"$settings"* ]] ||
  export JAVA_TOOL_OPTIONS="-Xbootclasspath/a:$settings ${JAVA_TOOL_OPTIONS:-}"
"""

# Where a program's own classes come first, it still takes these from the cluster. A minus makes an exception.
SHARED_CLASSES = (
    "java.,javax.xml.,org.w3c.dom.,org.xml.sax.,org.apache.commons.logging.,org.apache.log4j.,org.slf4j.,"
    "org.apache.hadoop.,-org.apache.hadoop.examples.,-org.apache.hadoop.hbase.,-org.apache.hadoop.hive.,"
    "core-site.xml,hdfs-site.xml,mapred-site.xml,yarn-site.xml"
)

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def driver_arguments(
    step: JavaStep, inputs: Sequence[str], output: str, named: Mapping[str, Sequence[str]]
) -> list[str]:
    """Returns what `main` is given. `named` has the paths of the named inputs, earlier steps and shipped files."""
    values = {name: _as_one_path(paths) for name, paths in named.items()}
    values |= {"input": _as_one_path(inputs), "output": output, "reducers": str(step.reducers)}
    filled = [PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), word) for word in step.arguments]
    return [*step.leading_arguments, *filled]


def driver_settings(step: JavaStep) -> dict[str, str]:
    """Returns the properties that every Configuration in the driver starts with, but for those that ship files."""
    if not own_classes_come_first(step):
        return dict(step.properties)
    loader = {"mapreduce.job.classloader": "true", "mapreduce.job.classloader.system.classes": SHARED_CLASSES}
    return {**loader, **step.properties}


def own_classes_come_first(step: JavaStep) -> bool:
    """True if Hadoop may have other classes of the same names: an older Gson, say, or its own examples."""
    return bool(step.libraries or step.pom) or step.main.startswith("org.apache.hadoop.examples.")


def names_used(step: JavaStep) -> set[str]:
    """Returns the names in the step's placeholders and its `input_at`."""
    return {*step.input_at.values(), *(name for word in step.arguments for name in PLACEHOLDER.findall(word))}


def _as_one_path(paths: Sequence[str]) -> str:
    """One glob works with both addInputPath and addInputPaths, but a glob cannot hold a scheme such as hdfs://."""
    joined = ",".join(paths)
    return joined if len(paths) == 1 or "://" in joined else f"{{{joined}}}"


def settings_xml(settings: Mapping[str, str]) -> str:
    """Each value is final, or the defaults that Hadoop reads later would win. A driver can still set its own."""
    lines = ["<configuration>"]
    for name, value in settings.items():
        if _NOT_IN_XML.search(name + value):
            raise UsageError(f"The property {name!r} holds a character that Hadoop cannot store: {value!r}.")
        name, value = (escape(text, {"\r": "&#13;", "\n": "&#10;"}) for text in (name, value))
        lines.append(f"  <property><name>{name}</name><value>{value}</value><final>true</final></property>")
    return "\n".join([*lines, "</configuration>\n"])
