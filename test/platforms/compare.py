"""usage: compare.py SYMDIM OTHER MODEL_OR_FOLDER...

Checks that two builds of the command print and write the same bytes, and exit alike.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

OUTPUT = "out.onnx"
OF_EACH_MODEL = [
    ["infer", "--json", "-o", OUTPUT],
    ["fold", "--json", "-o", OUTPUT],
    ["check", "--json"],
    ["sizes", "--json"],
    ["cost", "--json", "--all"],
    ["cost"],
]
WITHOUT_A_MODEL = [
    ["simplify", "(2**31*a + 2**32*b + 2**63)*(2**40*a - 2**62)//2**31"],
    ["simplify", "(n + 31)//32*32 - n + max(a, b) + min(a, b)", "--assume", "n % 8 == 0"],
    ["simplify", "größe*größe + '高さ'"],
    ["prove", "--json", "a*b + c <= 4294967296*a + 2147483648*c"],
    ["prove", "--json", "(a + b)//2 <= max(a, b)"],
    ["reshape", "--json", "[b, s, 64]", "0,-1,4,16"],
    ["infer", "--sett"],
    ["sizes", "--help"],
]


def outcome(command: str, words: list[str]) -> dict[str, bytes | int]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([command, *words], cwd=folder, capture_output=True, check=False)
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        written = {str(path.relative_to(folder)): path.read_bytes() for path in files}
    return {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr, **written}


def questions(places: list[Path]) -> Iterator[list[str]]:
    yield from WITHOUT_A_MODEL
    for place in places:
        models = sorted(place.rglob("*.onnx")) if place.is_dir() else [place]
        if not models or not place.exists():
            sys.exit(f"there is no model at {place}")
        yield from ([*words, str(model)] for model in models for words in OF_EACH_MODEL)


def main(ours: Path, other: Path, *places: Path) -> int:
    asked = list(questions(list(places)))
    unlike = 0
    for words in asked:
        wanted, found = outcome(str(ours), words), outcome(str(other), words)
        if parts := [part for part in wanted | found if wanted.get(part) != found.get(part)]:
            unlike += 1
            print(f"symdim {' '.join(words)} differs in {', '.join(parts)}", flush=True)
    print(f"{len(asked) - unlike} of {len(asked)} runs are alike")
    return 1 if unlike else 0


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    sys.exit(main(*(Path(word).resolve() for word in sys.argv[1:])))
