"""Writes a study's folder: its Snakefile, profiles and config."""

import glob
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from crashflow.config.base import validated
from crashflow.config.layouts import Layout, layout_names, layout_path, load_layout
from crashflow.config.sites import VIDEO_SUFFIXES
from crashflow.config.study import CONFIG_PATH, DemoSettings, Study
from crashflow.paths import WORKFLOW_DIR
from crashflow.records.draft.layout import draft_layout
from crashflow.records.ingest.reading import ingest_file
from crashflow.records.ingest.recognise import UnrecognisedFile, is_named, recognise
from crashflow.runtime.errors import InputError
from crashflow.runtime.input_files import could_be_table, find_files
from crashflow.wording.quantities import counted

DRAFT_PATH = Path("config/layout.yaml")
SCHEMA_PATH = Path("config/config.schema.json")
STUDY_SNAKEFILE = '''"""Runs the installed crashflow with config/config.yaml."""

from crashflow.paths import SNAKEFILE


include: str(SNAKEFILE)


rule study:
    input:
        rules.all.input,
'''
_SMALL_WORDS = ("and", "at", "by", "de", "of", "on", "to")
_PLAIN_NAMES = ("study", "my study", "new study")

Holdings = dict[str, set[str]]
"""The tables that each file holds."""


def _write_study(folder: Path, config: str) -> None:
    (folder / CONFIG_PATH).parent.mkdir(parents=True, exist_ok=True)
    shutil.copytree(WORKFLOW_DIR / "profiles", folder / "profiles", dirs_exist_ok=True)
    (folder / "Snakefile").write_text(STUDY_SNAKEFILE, encoding="utf-8")
    (folder / SCHEMA_PATH).write_text(json.dumps(Study.model_json_schema()), encoding="utf-8")
    hint = f"# yaml-language-server: $schema={SCHEMA_PATH.name}\n"
    config = re.sub(r"\A# yaml-language-server.*\n", "", config)
    (folder / CONFIG_PATH).write_text(hint + config, encoding="utf-8")


def _refuse_to_overwrite(folder: Path, *others: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a new folder first, then the crash files.")
    profiles = [path.relative_to(WORKFLOW_DIR) for path in WORKFLOW_DIR.glob("profiles/*/*")]
    for path in (CONFIG_PATH, Path("Snakefile"), *profiles, *others):
        if (folder / path).exists():
            raise InputError(f"{folder / path} already exists. Edit it, or name another folder.")


def create_demo(folder: Path, pedestrians: int | None) -> list[str]:
    """Write a study of generated data, and return what to tell the user about it."""
    _refuse_to_overwrite(folder)
    config = (WORKFLOW_DIR / CONFIG_PATH).read_text(encoding="utf-8")
    if pedestrians is not None:
        validated(DemoSettings, {"pedestrians": pedestrians}, "--rows")
        config = re.sub(r"(?m)^(  pedestrians: )\d+", rf"\g<1>{pedestrians}", config, count=1)
    _write_study(folder, config)
    return ["The data is generated, on the first run."]


def _holdings(files: Sequence[str], layout: Layout) -> tuple[Holdings, list[InputError]]:
    """Return what each file holds, and what is wrong with the files that nearly fit."""
    held: Holdings = {}
    faults: list[InputError] = []
    for file in files:
        try:
            held[file] = {match.name for sheet in recognise(file, layout) for match in sheet}
        except UnrecognisedFile as error:
            held[file] = set()
            faults += [error] if error.has_key else []
        except InputError as error:
            faults.append(error)
    return held, faults


def _built_in_layout(files: Sequence[str]) -> str | None:
    fits = {name: _holdings(files, load_layout(name)) for name in layout_names()}
    counts = {name: sum(map(bool, held.values())) for name, (held, _) in fits.items()}
    best = max(fits, key=lambda name: (counts[name], len(fits[name][1])))
    # A file that has a layout's key and most of its columns is that layout's, with a fault.
    is_near = any(not isinstance(fault, UnrecognisedFile) for fault in fits[best][1])
    return best if counts[best] or is_near else None


def _from_study(path: Path, folder: Path) -> str:
    """Paths inside the study stay relative, so that it can be moved."""
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _patterns(files: Sequence[str], folder: Path) -> list[str]:
    """Name a whole folder's files by a glob, so that a new year can be dropped in."""
    paths, patterns = [Path(file) for file in files], []
    for parent in dict.fromkeys(path.parent for path in paths):
        given = {path.name for path in paths if path.parent == parent}
        endings = {re.sub(r"^.*?((\.[a-zA-Z]\w*){0,2})$", r"\1", name) for name in given}
        ending = endings.pop() if len(endings) == 1 else ""
        found = {path.name for path in parent.glob(f"*{ending}") if could_be_table(path)}
        if ending and found == given and len(paths) > 1:
            patterns.append(f"{glob.escape(_from_study(parent / '_', folder))[:-1]}*{ending}")
        else:
            patterns += [_from_study(parent / name, folder) for name in sorted(given)]
    return patterns


def _cohort(held: Holdings, layout: Layout) -> str:
    """Choose a first cohort that the files can fill."""
    with_persons = [file for file, tables in held.items() if "persons" in tables]
    if not with_persons:
        return "crashes"
    smallest = min(with_persons, key=lambda file: Path(file).stat().st_size)
    parts = ingest_file(smallest, layout, layout.timezone or "UTC")
    if not any(part.table == "persons" and "severity" in part.data.column_names for part in parts):
        return "crashes"
    roles = [part.data["role"] for part in parts if "role" in part.data.column_names]
    return "pedestrians" if any("pedestrian" in r.unique().to_pylist() for r in roles) else "people"


def _title(folder: Path) -> str:
    """Make a title of the folder's name, in which `wy` and `nyc` are abbreviations."""

    def spelt(word: str) -> str:
        if word in _SMALL_WORDS:
            return word
        is_abbreviation = len(word) <= 2 or not re.search("[aeiouà-ÿ]|^.{5}", word.lower())
        return word.upper() if is_abbreviation else word[:1].upper() + word[1:]

    words = re.split(r"[_ ]+|(?<=[^\W\d])-|-(?=[^\W\d])", folder.resolve().name)
    title = " ".join(spelt(word) for word in words if word)
    if len(title) <= 1 or title.lower() in _PLAIN_NAMES:
        return "Road safety study"
    return f"Road safety study: {title}" if len(title) <= 3 else title[:1].upper() + title[1:]


def _rendered(template: str, folder: Path, **facts: object) -> str:
    templates = Environment(
        loader=PackageLoader("crashflow.study"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    return templates.get_template(template).render(title=_title(folder), **facts)


def _config(
    folder: Path, layout: str, files: Sequence[str], unread: list[str], **facts: object
) -> str:
    return _rendered(
        "config.yaml.jinja",
        folder,
        layout=layout,
        files=_patterns(files, folder),
        exclude=[_from_study(Path(file), folder) for file in unread],
        **facts,
    )


def _create_with_draft(folder: Path, files: Sequence[str]) -> list[str]:
    _refuse_to_overwrite(folder, DRAFT_PATH)
    draft = draft_layout(files)
    cohort = "people" if draft.rows == "persons" else "crashes"
    config = _config(folder, DRAFT_PATH.as_posix(), files, draft.unread, cohort=cohort, zone=None)
    _write_study(folder, config)
    (folder / DRAFT_PATH).write_text(draft.text, encoding="utf-8")
    return [
        f"These files are in no built-in layout, so {folder / DRAFT_PATH} is a draft of one.",
        *filter(None, [draft.summary]),
        f"It is unsure of {counted(draft.doubts, 'line')}, marked `?`. Check it against your code "
        "book, state its `timezone` and `country`, then delete its line `draft: true`.",
        *(f"Left out, since it does not join the crashes: {file}" for file in draft.unread),
    ]


def create_study(folder: Path, patterns: Sequence[str], layout_name: str | None) -> list[str]:
    """Write a study of these crash files, and return what to tell the user about it."""
    _refuse_to_overwrite(folder)
    files = [file for file in find_files(patterns, "--crashes") if could_be_table(Path(file))]
    if not files:
        raise InputError("None of the files after --crashes is a table. Name the crash files.")
    layout_name = layout_name or _built_in_layout(files)
    if layout_name is None:
        return _create_with_draft(folder, files)
    layout = load_layout(layout_name)
    held, faults = _holdings(files, layout)
    if faults:
        raise faults[0]
    if not any("crashes" in tables for tables in held.values()):
        recognise(files[0], layout)
        raise InputError(f"No file holds the crashes table of the layout {layout_name}. Add it.")
    is_built_in = layout_name.lower() in layout_names(with_examples=True)
    stated = layout_name.lower() if is_built_in else _from_study(layout_path(layout_name), folder)
    unread = [
        file for file, tables in held.items() if not (tables or is_named(file, layout.ignore))
    ]
    cohort = _cohort(held, layout)
    _write_study(
        folder, _config(folder, stated, files, unread, cohort=cohort, zone=layout.timezone)
    )
    return [
        f"Layout: {stated}",
        *(
            f"  {file}: {', '.join(sorted(held[file])) or 'none of its tables, left out'}"
            for file in held
        ),
    ]


def create_with_videos(
    folder: Path, patterns: Sequence[str], with_crashes: bool, layout_name: str | None
) -> list[str]:
    """Write a study of one drone site. Videos are told from crash files by their suffix."""
    _refuse_to_overwrite(folder)
    videos, others = [], []
    for pattern in patterns:
        found = [
            path
            for match in ([pattern] if Path(pattern).exists() else sorted(glob.glob(pattern)))  # noqa: PTH207
            for path in (sorted(Path(match).iterdir()) if Path(match).is_dir() else [Path(match)])
            if path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
        ]
        videos += [_from_study(path, folder) for path in found]
        if not found and (not with_crashes or Path(pattern).suffix.lower() in VIDEO_SUFFIXES):
            raise InputError(f"{pattern} names no video ({', '.join(VIDEO_SUFFIXES)}). Check it.")
        others += [] if found else [pattern]
    if not videos:
        raise InputError(f"None of the files is a video ({', '.join(VIDEO_SUFFIXES)}). Name them.")
    videos = list(dict.fromkeys(videos))
    site = _rendered("videos.yaml.jinja", folder, videos=videos, alone=not with_crashes)
    lines = create_study(folder, others, layout_name) if with_crashes else []
    _write_study(folder, (folder / CONFIG_PATH).read_text("utf-8") + site if with_crashes else site)
    return [
        *lines,
        f"Videos: {len(videos)}. Next, `crashflow calibrate` measures the site, and the target "
        "`preview` shows whether the detector finds its people.",
    ]
