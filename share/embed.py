#!/usr/bin/env python3
"""embed.py NAME INPUT OUTPUT: writes a C file that holds INPUT as the string NAME."""

import sys
from pathlib import Path


def embed(name: str, source: Path, output: Path) -> None:
    data = ",".join(str(byte - 256 * (byte > 127)) for byte in source.read_bytes() + b"\0")
    output.write_text(f"extern const char {name}[];\nconst char {name}[] = {{{data}}};\n")


if __name__ == "__main__":
    embed(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
