"""Recognises the files that are not lines of text, and those that a system leaves in a folder unasked."""

import re
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.paths import display_path

# This many bytes at the start of a file are enough to tell its format.
START = 512

_LITTER = re.compile(
    r"desktop\.ini|(eh)?thumbs(_vista)?\.db(:encryptable)?|icon\r|__macosx|@eadir|\$recycle\.bin"
    r"|~\$.*|.*[:\uf03a]zone\.identifier|.+~",
    re.IGNORECASE,
)

_AS_TEXT = "Open it, save its text as plain text (.txt) in UTF-8, and give mrlab that file."
_AS_CSV = 'Open it, save the sheet as "CSV UTF-8", and give mrlab that file.'
_UNPACK = "Unpack it, and give mrlab its files."
_EXPORT = "Export its rows as CSV, and give mrlab that file."
_WORD, _EXCEL = ("a Word document", _AS_TEXT), ("an Excel workbook", _AS_CSV)
_POWERPOINT = ("a PowerPoint presentation", _AS_TEXT)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_BY_START = {
    rb"%PDF-\d": ("a PDF document", "Extract its text, with pdftotext for example, and give mrlab that file."),
    rb"\{\\rtf1": ("a Rich Text (RTF) document", _AS_TEXT),
    rb"Rar!\x1a\x07": ("a RAR archive", _UNPACK),
    rb"7z\xbc\xaf\x27\x1c": ("a 7-Zip archive", _UNPACK),
    rb"\xfd7zXZ\0": ("compressed with xz", _UNPACK),
    rb"\x1f\x8b\x08": ("compressed with gzip", "End its name in .gz, and mrlab unpacks it."),
    rb"BZh\d1AY&SY": ("compressed with bzip2", "End its name in .bz2, and mrlab unpacks it."),
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.*\0": ("a picture", "Move it out of the input."),
    rb"SQLite format 3\0": ("an SQLite database", _EXPORT),
    rb"PAR1\x15": ("a Parquet file", _EXPORT),
    rb"SEQ\x06": ("a Hadoop SequenceFile", "Turn it into text with `hadoop fs -text`, or name it as hdfs://…"),
}
_OLD_OFFICE_BY_SUFFIX = {".doc": _WORD, ".docx": _WORD, ".xls": _EXCEL, ".xlsx": _EXCEL, ".ppt": _POWERPOINT}
# Today's office documents are zip archives, which these members give away.
_BY_MEMBER = {
    "word/document.xml": _WORD,
    "xl/workbook.xml": _EXCEL,
    "xl/workbook.bin": _EXCEL,
    "ppt/presentation.xml": _POWERPOINT,
    "META-INF/manifest.xml": ("an OpenDocument file", "Open it, save it as plain text or CSV, and give mrlab that."),
    "META-INF/container.xml": ("an EPUB book", "Convert it to plain text, and give mrlab that file."),
    "Index/Document.iwa": ("a Pages or Numbers file", "Export it as plain text or CSV, and give mrlab that file."),
}


def is_litter(name: str) -> bool:
    """True for a file that a file manager, an editor or an archiver made for its own use."""
    return bool(_LITTER.fullmatch(name))


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(start: bytes) -> bool:
    return start[257:265] in (b"ustar\x0000", b"ustar  \0")


def refuse_other_formats(start: bytes, path: Path, original: Path) -> None:
    """Refuses a file that no encoding would turn into text. `start` holds its first bytes, decompressed."""
    found = next((kind for pattern, kind in _BY_START.items() if re.match(pattern, start, re.DOTALL)), None)
    if start.startswith(_OLD_OFFICE):
        unknown = ("a Word, Excel or other Office file", "Save it as plain text or CSV, and give mrlab that file.")
        found = _OLD_OFFICE_BY_SUFFIX.get(original.suffix.lower(), unknown)
    elif is_zip(start) or is_tar(start):
        found = zipped_document(path) or ("an archive", _UNPACK)
    if found:
        kind, advice = found
        raise UsageError(f"{display_path(original)} is {kind}, and a job reads lines of plain text.", advice)


def zipped_document(path: Path) -> tuple[str, str] | None:
    """Returns the kind of document and the advice on it, if the file is a document in the form of a zip archive."""
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return next((_BY_MEMBER[name] for name in archive.namelist() if name in _BY_MEMBER), None)
    except (zipfile.BadZipFile, UnicodeError):
        return None
