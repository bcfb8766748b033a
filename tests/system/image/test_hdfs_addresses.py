"""The addresses that courses write for HDFS all mean the lab's one file system."""

import secrets

import pytest
from support.cluster import write_file

pytestmark = pytest.mark.cluster

READER = """
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;

public class Reader {
  public static void main(String[] addresses) throws Exception {
    Configuration conf = new Configuration();
    FileSystem usual = FileSystem.get(conf);
    System.out.println(usual.getUri());
    for (String address : addresses) {
      Path path = new Path(address);
      try {
        System.out.println((char) usual.open(path).read() + " " + (char) path.getFileSystem(conf).open(path).read());
      } catch (IllegalArgumentException error) {
        System.out.println(error.getMessage().split(":")[0]);
      }
    }
  }
}
"""


def test_each_address_works_alone_and_with_the_default_file_system(lab):
    path = f"/user/root/{secrets.token_hex(4)}"
    write_file(lab, path, "x")
    ours = ["", "localhost:9000", "localhost:8020", "localhost", "master", "master:9000", "127.0.0.1:9000"]
    addresses = [f"hdfs://{host}{path}" for host in (*ours, "localhost:9001")]
    script = 'cd $(mktemp -d); cat >Reader.java; java -cp $(hadoop classpath) Reader.java "$@"'

    lines = lab.exec("sh", "-c", script, "sh", *addresses, stdin=READER).stdout.splitlines()

    assert lines == ["hdfs://localhost:9000", *["x x"] * len(ours), "Wrong FS"]
