import glyphlab
from glyphlab.cli.common import Jobs, Json, NoReport, Out, Seed, run_folder, show


def demo(
    out: Out = None,
    no_report: NoReport = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Run the main job on bundled digits, offline."""
    with run_folder(out, "demo") as folder:
        show(glyphlab.demo(out=folder, report=not no_report, seed=seed, jobs=jobs), as_json)
