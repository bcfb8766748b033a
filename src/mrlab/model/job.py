"""A job, its input and its steps. A step says what Hadoop would be told, and knows no engine."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mrlab.model.errors import UsageError

REDUCES = "mapreduce.job.reduces"


@dataclass(frozen=True)
class ShippedFile:
    """A local file, folder or archive, and the name that it has in each task's folder."""

    path: Path
    name: str


@dataclass(frozen=True)
class Requirements:
    """The Python packages that a step's tasks need beyond the standard library."""

    file: Path | None = None
    mrjob: bool = False
    # pip runs in a folder of these files: requirements.txt, and the local wheels, folders and lists that it names.
    files_for_pip: tuple[ShippedFile, ...] = ()
    # This changes whenever the content of one of those files does.
    digest: str = ""


@dataclass(frozen=True, kw_only=True)
class BaseStep:
    # Steps are numbered from 1.
    number: int = 1
    # Later steps can read a step's result by its name.
    name: str | None = None
    # These name the inputs and earlier steps that it reads. With none, it reads the step before, or all of the input.
    reads: tuple[str, ...] = ()
    # The executor sets the round, from 1, when it runs a step of a loop.
    round: int | None = None
    # Properties have Hadoop's current names. The number of reducers is one of them, however it was given.
    properties: Mapping[str, str] = field(default_factory=dict)
    files: tuple[ShippedFile, ...] = ()
    archives: tuple[ShippedFile, ...] = ()
    # These files lie on the cluster already. Each name in a task's folder maps to an address such as hdfs:///stop.txt.
    remote_files: Mapping[str, str] = field(default_factory=dict)
    # True if the step needs exactly its own number of reducers, so that --reducers must leave it alone.
    fixed_reducers: bool = False
    # Later steps get the result as a file of this name, and the next step reads this step's input.
    side_output: str | None = None

    @property
    def reducers(self) -> int:
        value = self.properties.get(REDUCES, "1")
        if not value.strip().isdecimal():
            raise UsageError(f"{REDUCES} must be a whole number, 0 or more, not {value!r}.")
        return int(value)

    @property
    def has_free_reducers(self) -> bool:
        """True if the step has reducers, and should give the same result with any number of them."""
        return not self.fixed_reducers and self.reducers > 0


@dataclass(frozen=True, kw_only=True)
class StreamingStep(BaseStep):
    # These are the values of -mapper, -combiner, -reducer and -partitioner.
    mapper: str | None = None
    combiner: str | None = None
    reducer: str | None = None
    partitioner: str | None = None
    # These variables are set with -cmdenv.
    environment: Mapping[str, str] = field(default_factory=dict)
    libjars: tuple[Path, ...] = ()
    # The other streaming options are kept by name, such as {"-inputformat": "…"}. A flag's value is None.
    options: Mapping[str, str | None] = field(default_factory=dict)
    requirements: Requirements = Requirements()
    # If true, an engine may cut large input into more splits than Hadoop's rule gives, to use all of its cores.
    allows_more_mappers: bool = False


@dataclass(frozen=True)
class JavaSource:
    # The compiler reads `path`, which is UTF-8, under `name`. It is a copy of `original` if that needed any change.
    path: Path
    name: str
    original: Path
    package: str


@dataclass(frozen=True, kw_only=True)
class JavaStep(BaseStep):
    """Runs as `hadoop jar JAR MAIN ARGUMENTS`."""

    # This is what the user named: a .java file, a folder or a jar.
    program: Path
    main: str
    # A program is either a finished jar, or these sources: those that `main` uses, even indirectly.
    jar: Path | None = None
    sources: tuple[JavaSource, ...] = ()
    # These files go into the jar beside the compiled classes.
    resources: tuple[ShippedFile, ...] = ()
    libraries: tuple[Path, ...] = ()
    # This pom.xml asks Maven for the program's other libraries. It leaves out Hadoop, which the cluster supplies.
    pom: Path | None = None
    # The driver gets `leading_arguments` as they are, and then `arguments`, with their placeholders filled in.
    leading_arguments: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ("{input}", "{output}")
    # This maps each fixed path that the driver reads to what it finds there: "input", or the name of an input, an
    # earlier step or a shipped file.
    input_at: Mapping[str, str] = field(default_factory=dict)
    output_at: str | None = None
    # True if the source shows that main() never reads what it is given.
    ignores_arguments: bool = False
    # False if mrlab worked the step out, so that a new key needs a whole job.toml.
    is_in_job_file: bool = False

    def source_file(self, package: str, file_name: str) -> Path | None:
        """Returns the user's file behind a stack frame's package (empty for none) and file name, if there is one."""
        found = [each.original for each in self.sources if (each.package, each.original.name) == (package, file_name)]
        return found[0] if len(found) == 1 else None


Step = StreamingStep | JavaStep


@dataclass(frozen=True)
class Loop:
    """The steps numbered `first` to `last`, which run up to `most_rounds` times."""

    first: int
    last: int
    most_rounds: int
    # The loop ends after a round in which the counter GROUP.COUNTER is 0 or absent.
    until_zero: str | None = None


@dataclass(frozen=True)
class InputFile:
    # The job reads `path`, which is a converted copy of `original` if that needed any change. For a file from an
    # archive, `original` is a path through the archive, such as data.zip/a.txt, which cannot be opened.
    path: Path
    original: Path
    skipped_lines: int = 0
    # A line of `path` is listed here once for each line break that was removed from it to make a CSV record whole.
    joined_lines: Sequence[int] = ()

    def original_line(self, number: int) -> int:
        """Returns the number in the user's own file of the line of `path` that has this number. Both count from 1."""
        return number + self.skipped_lines + bisect_left(self.joined_lines, number)


@dataclass(frozen=True)
class Input:
    """Local files, and addresses such as hdfs:///logs whose data lies on the cluster already."""

    files: tuple[InputFile, ...] = ()
    addresses: tuple[str, ...] = ()
    # The one input of a job with no [input] table has no name.
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    steps: tuple[Step, ...]
    inputs: tuple[Input, ...]
    loops: tuple[Loop, ...] = ()
    # A streaming command line has no folder.
    folder: Path | None = None
    description: str = ""
    # The files and folders that were named as input, and those that job.toml names as the sample.
    input_paths: tuple[Path, ...] = ()
    sample: tuple[Path, ...] = ()
    # True if the order of the output's lines is part of the result.
    ordered: bool = False
    # This maps each shipped file's path in a task's folder to the user's own file.
    originals: Mapping[str, Path] = field(default_factory=dict)
    # This temporary folder holds the files that mrlab had to convert.
    scratch: Path | None = None

    @property
    def input_files(self) -> list[InputFile]:
        return [file for each in self.inputs for file in each.files]
