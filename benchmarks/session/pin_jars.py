"""Print the SHA-256 list of a Neo4j release's jars, as trusttrace/graph/server/jars.txt holds it. Needs Maven."""

import argparse
import hashlib
import subprocess
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>pin</groupId><artifactId>pin</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
</dependency></dependencies></project>"""


def pinned(version: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(version=version))
        options = ["-DincludeScope=runtime", "-DoutputFile=list", "-DoutputAbsoluteArtifactFilename=true"]
        subprocess.run(["mvn", "-q", "-B", "dependency:list", *options], cwd=folder, check=True, stdout=2)
        entries = [
            line.split()[0] for line in Path(folder, "list").read_text().splitlines() if ":jar:" in line
        ]
    lines = []
    for entry in sorted(entries):
        group, artifact, _, *classifier, release, _, path = entry.split(":")
        digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        lines.append(f"{digest} {':'.join([group, artifact, release, *classifier])}")
    return lines


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    print(*pinned(parser.parse_args().version), sep="\n")
