"""The `crashflow` command, which prepares and checks a study. Snakemake runs it."""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from crashflow import __version__
from crashflow.runtime.errors import InputError, plain_errors

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold people's data
)
fetch = typer.Typer(no_args_is_help=True, help="Download public data from its publisher.")
app.add_typer(fetch, name="fetch")

Years = Annotated[list[str], typer.Argument(metavar="YEARS...", help="Such as 2023, or 2019-2023.")]
Destination = Annotated[Path, typer.Option("--to", metavar="DIR", help="The folder for the files.")]
Mirror = Annotated[
    str | None,
    typer.Option(metavar="URL", help="A copy of the publisher's folder, to use instead."),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"crashflow {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Prepare and check a study. `snakemake --cores 8` runs it."""


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new study's folder.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="The crash files, folders or globs; the videos."),
    ] = None,
    crashes: Annotated[
        bool, typer.Option("--crashes", help="Study the crash files that follow.")
    ] = False,
    videos: Annotated[
        bool, typer.Option("--videos", help="Study the videos that follow, all of one site.")
    ] = False,
    layout: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_PATH",
            help="The files' layout. Left out: recognised from the headers, or else drafted.",
        ),
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Study generated data.")] = False,
    rows: Annotated[
        int | None, typer.Option(metavar="N", help="About how many pedestrians the demo has.")
    ] = None,
) -> None:
    """Write a study: a Snakefile, profiles, and a commented config that runs as it is."""
    from crashflow.study.create import create_demo, create_study, create_with_videos

    with plain_errors():
        if demo and not (files or crashes or videos or layout):
            lines = create_demo(folder, rows)
        elif files and videos and not demo and rows is None:
            lines = create_with_videos(folder, files, crashes, layout)
        elif files and not demo and rows is None:
            lines = create_study(folder, files, layout)
        else:
            raise InputError(
                "Write `crashflow init DIR --crashes FILE... [--layout NAME_OR_PATH]`, "
                "`crashflow init DIR --videos FILE...`, or `crashflow init DIR --demo [--rows N]`."
            )
    typer.echo("\n".join(lines))
    where = "this folder" if folder.resolve() == Path.cwd() else f"the folder {folder}"
    typer.echo(f"The study is in {where}. There, run `crashflow check` and `snakemake --cores 8`.")


@app.command()
def check(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The study's folder.")] = Path(),
    configfile: Annotated[
        list[Path] | None, typer.Option(help="A config file in place of config/config.yaml.")
    ] = None,
) -> None:
    """Check the config and the inputs' headers, in seconds."""
    from crashflow.study.check import check_study

    config_files = [path.resolve() for path in configfile or ()]
    with plain_errors(), contextlib.chdir(folder):
        for line in check_study(config_files):
            typer.echo(line)
    typer.echo("The config and the inputs' headers are in order.")


@app.command()
def calibrate(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PICTURE_OR_VIDEO]",
            help="Left out: the site's reference or video in the config.",
        ),
    ] = None,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="The site's name.")] = None,
    at: Annotated[
        float, typer.Option(metavar="SECOND", min=0, help="Which frame of a video to show.")
    ] = 0,
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("calibrate.html"),
) -> None:
    """Write a page on which you click crosswalk corners and known distances."""
    from crashflow.study.calibrate import write_calibration_page

    with plain_errors():
        picture = write_calibration_page(source, out, site, at)
    typer.echo(
        f"Open {out.resolve()} in a browser. It shows {picture}, and gives the config lines."
    )


def _tell_fetched(lines: Iterable[str], folder: Path) -> None:
    for line in lines:
        typer.echo(line)
    typer.echo(f"A study that reads {folder} takes them in at its next run. To start one:")
    typer.echo(f'crashflow init my_study --crashes "{folder}"')


@fetch.command()
def stats19(years: Years, to: Destination = Path("data"), mirror: Mirror = None) -> None:
    """Great Britain's collisions, vehicles and casualties. YEARS may be `all`: 1979 on."""
    from crashflow.study.fetch import fetch_stats19

    with plain_errors():
        _tell_fetched(fetch_stats19(years, to, mirror), to)


@fetch.command()
def fars(years: Years, to: Destination = Path("data"), mirror: Mirror = None) -> None:
    """The United States' fatal crashes, 2010 on."""
    from crashflow.study.fetch import fetch_fars

    with plain_errors():
        _tell_fetched(fetch_fars(years, to, mirror), to)


@fetch.command()
def roads(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The study's folder.")] = Path(),
    to: Annotated[Path, typer.Option(help="The file to write, from the study's folder.")] = Path(
        "data/roads.osm"
    ),
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="An Overpass server in place of the main one.")
    ] = None,
) -> None:
    """OpenStreetMap's roads for the study's area. Only the area's rounded corners are sent."""
    from crashflow.config.study import load_study
    from crashflow.study.fetch_roads import fetch_roads

    with plain_errors(), contextlib.chdir(folder):
        typer.echo(fetch_roads(load_study(), to, server))
