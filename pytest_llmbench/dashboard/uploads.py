"""Files that are uploaded for a case."""

import contextlib
import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_llmbench.cases.images import MAX_IMAGE_MB
from pytest_llmbench.cases.template_tags import escaped
from pytest_llmbench.display import clip
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.cells import as_text
from pytest_llmbench.inputs.data_file import FORMATS, DataFile, format_of
from pytest_llmbench.inputs.files import MEGABYTE, decoded, shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.rows import MissingColumns, Table, Usage, column_name

_IMAGES = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".jpeg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8",
    ".webp": rb"RIFF....WEBP",
}
_TEXTS = (".txt", ".md", ".log", ".eml", ".json", ".xml", ".py", ".go", ".c", ".ts", ".js", ".sql")
_LARGEST_TEXT_MB = 5
_ROWS_SHOWN = 5
_PACKED = {".xlsx": rb"PK\x03\x04", ".gz": rb"\x1f\x8b"}
_SIGNATURES = _IMAGES | _PACKED
# A list of objects, or an object on each line. Any other JSON is a text for the input.
_JSON_ROWS = re.compile(r"\s*(?:\[\s*\{|\{.*\}[ \t]*\n\s*\{)")
KINDS = tuple(dict.fromkeys([*_SIGNATURES, *FORMATS, *_TEXTS]))


def take_upload(name: str, content: bytes, folder: Path, root: Path) -> dict[str, Any]:
    """The field of a case that it fills, with its value. Text is not kept as a file, since it goes into the case."""
    given = PurePosixPath(name.replace("\\", "/"))
    if (suffix := given.suffix.lower()) not in KINDS:
        raise UserError(f"{name!r} is not of a known kind; the kinds are {', '.join(KINDS)}")
    if suffix in _SIGNATURES and not re.match(_SIGNATURES[suffix], content, re.DOTALL):
        raise UserError(f"{name!r} is not really a {suffix} {'image' if suffix in _IMAGES else 'file'}")
    if suffix in _IMAGES and len(content) > MAX_IMAGE_MB * MEGABYTE:
        raise UserError(f"{name!r} is over {MAX_IMAGE_MB} MB, the limit for an image")
    if suffix == ".gz":
        if not (inner := format_of(given)):
            raise UserError(f"{name!r} does not say what it holds; name it like rows.jsonl.gz or rows.csv.gz")
        given, suffix = given.with_suffix(""), f"{inner}.gz"
    text = "" if suffix.endswith(tuple(_SIGNATURES)) else decoded(content, given.name)
    if suffix in _TEXTS and not (suffix == ".json" and _JSON_ROWS.match(text)):
        if len(content) > _LARGEST_TEXT_MB * MEGABYTE:
            raise UserError(f"{name!r} is over {_LARGEST_TEXT_MB} MB, the limit for text that goes into a case")
        return {"field": "input", "value": escaped(text)}
    # Named by its content, so that it overwrites nothing else.
    stem = re.sub(r"[^\w-]", "_", given.stem)[:40]
    path = folder / "uploads" / f"{stem}-{hashlib.sha256(content).hexdigest()[:8]}{suffix}"
    if not path.resolve().is_relative_to(root.resolve()):
        raise UserError("the uploads folder leads out of the project")
    path.parent.mkdir(exist_ok=True)
    if is_new := not path.exists():
        path.write_bytes(content)
    value = path.relative_to(folder).as_posix()
    if suffix in _IMAGES:
        return {"field": "image", "value": value}
    try:
        table = _table(DataFile.named_by(Node(value, name, 0), folder), text.partition("\n")[0])
    except UserError as error:
        if is_new:
            path.unlink()
        raise UserError(*(str(message).replace(shown(path), name) for message in error.args)) from None
    columns = [column for column in table.columns if column]
    cells = (row.mapping() for row in table.rows[:_ROWS_SHOWN])
    first = [[clip(as_text(row[column])) if column in row else "" for column in columns] for row in cells]
    return {"field": "data", "value": value, "columns": columns, "count": len(table.rows), "first": first}


def _table(file: DataFile, first_line: str) -> Table:
    """No case names its columns yet, so the header is the first row with several, unless the file has just one."""
    if first_line and not re.search(r"[,;\t|]", first_line):
        with contextlib.suppress(UserError, MissingColumns):
            return file.read(lambda _: Usage([column_name(first_line.strip('"'))], (), makes_sense=True))
    return file.read(lambda _: Usage((), (), makes_sense=True))
