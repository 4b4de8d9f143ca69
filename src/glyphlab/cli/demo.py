from glyphlab.cli.common import Jobs, Json, NoReport, Out, Seed
from glyphlab.cli.dispatch import run_command


def demo(
    out: Out = None,
    no_report: NoReport = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Run the main job on bundled digits, offline."""
    run_command("demo", locals())
