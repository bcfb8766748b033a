"""Sets up the private view of HDFS that a Java program has on the lab. hadoop/src/driver/ implements it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mrlab.engines.java.driver import driver_arguments
from mrlab.engines.java.jars import texts_in
from mrlab.model.job import JavaStep

_CLASS = "mrlab.driver.PrivateView"
_SERVICE = "mrlab-settings/META-INF/services/org.apache.hadoop.fs.FileSystem"
_HADOOPS_OWN_FOLDER = "/tmp/hadoop-yarn"


@dataclass(frozen=True, kw_only=True)
class View:
    # This is the real file system, such as hdfs://localhost:9000. All other paths are absolute paths in it.
    base: str
    home: str
    # The program changes nothing outside the run's folder.
    run: str
    # The names of this step's other folders start with this.
    prefix: str
    output: str
    # This has the paths behind "input" and behind the names of the inputs and the earlier steps.
    datasets: Mapping[str, Sequence[str]]
    # This has the path of each shipped file, by its path in a task's folder.
    shipped: Mapping[str, str]

    @property
    def reports(self) -> str:
        """Gives the folder in which the driver and its tasks leave their reports."""
        return f"{self.prefix}-reports"

    def arguments(self, step: JavaStep) -> list[str]:
        return driver_arguments(step, self.datasets["input"], self._given_output(step), self._paths_by_name)

    def settings(self, step: JavaStep) -> dict[str, str]:
        # Of two files with one base name, the one in fewer folders counts.
        folders = {name.rpartition("/")[0] for name in self.shipped}
        files = [(name, path) for name, path in self.shipped.items() if name not in folders]
        by_depth = sorted(files, key=lambda file: -file[0].count("/"))
        named_by_user = [*step.leading_arguments, *step.properties.values()]
        tables: dict[str, Sequence[Sequence[str]]] = {
            "given": [[path] for paths in self.datasets.values() for path in paths],
            "input-at": [[path, *self._paths_by_name[name]] for path, name in step.input_at.items()],
            "shipped": list({name.rpartition("/")[2]: path for name, path in by_depth}.items()),
            "unguarded": [[path] for path in (self.run, _HADOOPS_OWN_FOLDER, *filter(_is_hdfs_path, named_by_user))],
            "unmentioned": [[name] for name in _unmentioned_files(step)],
        }
        values = {
            "base": self.base,
            "home": self.home,
            "written": f"{self.run}/written",
            "deleted": f"{self.run}/deleted",
            "reports": self.reports,
            "output": self.output,
            "output-at": (step.output_at or "").replace("{output}", self._given_output(step)),
            **{name: "\n".join(map("\t".join, rows)) for name, rows in tables.items()},
        }
        return {"fs.hdfs.impl": _CLASS, **{f"mrlab.view.{name}": value for name, value in values.items() if value}}

    @property
    def _paths_by_name(self) -> dict[str, Sequence[str]]:
        return {**{name: [path] for name, path in self.shipped.items()}, **self.datasets}

    def _given_output(self, step: JavaStep) -> str:
        """With output_at, what the driver writes to {output} is not the result."""
        return f"{self.prefix}-other" if step.output_at else self.output


def view_files(settings: Mapping[str, str]) -> dict[str, str]:
    """Returns the text of a file for the driver's class path, which has Hadoop load the view before all else."""
    return {_SERVICE: f"{_CLASS}\n"} if _CLASS in settings.values() else {}


def _is_hdfs_path(word: str) -> bool:
    """A slash alone is more likely a separator."""
    return bool(re.fullmatch(r"(hdfs://[^/]*)?/\w[^\s:]*", word))


def _unmentioned_files(step: JavaStep) -> list[str]:
    """Returns the shipped files whose names are nowhere in the program, its arguments or its properties."""
    if not step.files:
        return []
    code = [source.path.read_text(encoding="utf-8") for source in step.sources]
    code += texts_in(step.jar, step.main.rpartition(".")[0]) if step.jar else []
    text = "\n".join([*code, *step.leading_arguments, *step.arguments, *step.properties.values()])
    return [file.name for file in step.files if file.name not in text]
