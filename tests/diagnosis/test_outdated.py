"""The rewriting of Python 2 and old mrjob, line by line, and the advice on syntax errors."""

import ast

import pytest
from support.failing_jobs import apply_listed_changes

from mrlab.diagnosis.outdated import changes_in
from mrlab.loading.syntax import check_scripts
from mrlab.model.failure import JobFailed
from mrlab.model.job import ShippedFile
from mrlab.paths import LAB_HOME


def failure_of(folder, **sources):
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source, encoding="utf-8")
    originals = {f"{name}.py": folder / f"{name}.py" for name in sources}
    with pytest.raises(JobFailed) as failed:
        check_scripts(list(originals), [ShippedFile(path, name) for name, path in originals.items()], originals)
    return failed.value.failure


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("print", "print()"),
        ("print a,  # print b", 'print(a, end=" ")  # print b'),
        ("if a: print 'x;y'; b = 1", "if a: print('x;y'); b = 1"),
        ("print (a + b) / 2, c", "print((a + b) / 2, c)"),
        ('print"%s" % a', 'print("%s" % a)'),
        ("print >>sys.stderr, 'a', b", "print('a', b, file=sys.stderr)"),
        ("print '''a\nb''' % \\\n  c", "print('''a\nb''' % \\\n  c)"),
        ("print w.encode('utf-8')", "print(w)"),
        ("raise ValueError, 'no'", "raise ValueError('no')"),
        ("if a <> `b`: x = 0777 + 10L", "if a != repr(b): x = 0o777 + 10"),
        ("p = re.compile(ur'[一-龥]+')", "p = re.compile(r'[一-龥]+')"),
        (
            "x = sorted(d.iteritems(), key=lambda (k, v): (-v, k), reverse=k)",
            "x = sorted(d.items(), key=lambda pair: (-pair[1], pair[0]), reverse=k)",
        ),
        ("if not self.seen[a].has_key(f(b)): pass", "if not f(b) in self.seen[a]: pass"),
        ("top = d.keys()[0] + sys.maxint", "top = list(d.keys())[0] + sys.maxsize"),
        ("head = reader.next()", "head = next(reader)"),
        ("import cPickle", "import pickle as cPickle"),
        ("from itertools import groupby, imap", "from itertools import groupby"),
        (
            "t = s.translate(string.maketrans('', ''), string.punctuation)",
            "t = s.translate(str.maketrans('', '', string.punctuation))",
        ),
    ],
)
def test_a_line_of_python_2(tmp_path, old, new):
    (tmp_path / "old.py").write_text(f"{old}\n", encoding="utf-8")
    assert [change.new for change in changes_in(tmp_path / "old.py")] == [new]
    ast.parse(new)


@pytest.mark.parametrize(
    "source",
    [
        "print('print a, xrange(3) <> `b`')  # print c",
        "def read(file, long):\n    return f(file), g(long)",
        "try:\n    import cPickle\nexcept ImportError:\n    xrange = range\nxrange(3)",
        "for line in sys.stdin.buffer: print(line.decode('utf-8'))",
        "from functools import reduce\nprint(reduce(f, x), 1.0777, sep='')",
    ],
)
def test_python_3_is_left_alone(tmp_path, source):
    (tmp_path / "new.py").write_text(source)
    assert changes_in(tmp_path / "new.py") == []


def test_the_lessons_have_nothing_to_change():
    scripts = list((LAB_HOME / "jobs").rglob("*.py"))
    assert scripts
    assert [str(change) for script in scripts for change in changes_in(script)] == []


def test_one_report_covers_every_file_and_names_the_divisions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failure = failure_of(tmp_path, mapper="x = 1\nprint x\n", reducer="for i in xrange(3):\n    print i / 2\n")
    assert failure.cause.endswith("3 lines need changing.")
    assert failure.advice.endswith("write // if that is meant at reducer.py, line 2.")
    apply_listed_changes(tmp_path, failure.error_output)
    assert (tmp_path / "reducer.py").read_text() == "for i in range(3):\n    print(i / 2)\n"


@pytest.mark.parametrize(
    ("source", "advice", "followed"),
    [
        ("x = 1\u00a0+ 2", "invisible character", "x = 1 + 2"),
        ("print(1，2)", "Retype the ，", "print(1,2)"),
        ("if 1:\n        a = 1\n\tb = 2", "spaces alone", "if 1:\n    a = 1\n    b = 2"),
        ("if 1:\nb = 2", "Indent this line", "if 1:\n    b = 2"),
        ("a = 1\n  b = 2", "Line this up", "a = 1\nb = 2"),
        ("print(1))", "Remove the )", "print(1)"),
        ("print(a[1)", "Close the [", "print(a[1])"),
        ("print('a)", "same quote", "print('a')"),
        ("if a = 1: pass", "Compare with ==", "if a == 1: pass"),
        ("print(a b)", "Put a comma", "print(a, b)"),
        ("for a in b:\n    yield a, 1", "print()", "for a in b:\n    print(a, 1)"),
        ("def mapper(line):\n    continue", "`return`", "def mapper(line):\n    return"),
        ("%%writefile mapper.py\nimport sys", "Delete it", "import sys"),
        ("import", "mrlab cannot tell", ""),
    ],
)
def test_the_advice_on_a_syntax_error(tmp_path, source, advice, followed):
    assert advice in failure_of(tmp_path, mapper=source).advice
    (tmp_path / "mapper.py").write_text(followed)
    check_scripts(["mapper.py"], [ShippedFile(tmp_path / "mapper.py", "mapper.py")], {})
