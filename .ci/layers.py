"""usage: layers.py OBJECTS LAYER...

Checks that each layer of lib/ uses only those named before it, by its includes and by the symbols
of its objects, and that the command includes nothing of lib/.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def symbols(folder: Path, *options: str) -> Iterator[tuple[Path, str]]:
    for path in sorted(folder.rglob("*.o")):
        listing = subprocess.check_output(["nm", "-gP", *options, path], text=True)
        yield from ((path, line.split()[0]) for line in listing.splitlines())


def included_folders(folder: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(folder.rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*["<]([^/">]+)/', path.read_text(), re.MULTILINE):
            yield path, name


def faults(objects: Path, layers: list[str]) -> Iterator[str]:
    for folder in Path("lib").iterdir():
        if folder.name not in layers and any(folder.rglob("*.[ch]")):
            yield f"{folder} is not among the Makefile's layers"
    homes = {
        name: layer
        for layer in layers
        for _, name in symbols(objects / "lib" / layer, "--defined-only")
    }
    for index, layer in enumerate(layers):
        later = layers[index + 1 :]
        for path, name in included_folders(Path("lib", layer)):
            if name in ("..", *later):
                yield f"{path} includes from {name}/"
        for path, name in symbols(objects / "lib" / layer, "--undefined-only"):
            if homes.get(name) in later:
                yield f"{path} uses {name} of lib/{homes[name]}"
    for public in ("include", "symdim", "lib/python"):
        for path, name in included_folders(Path(public)):
            if name in ("..", *layers):
                yield f"{path} includes from {name}/"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]), sys.argv[2:])) or None)
